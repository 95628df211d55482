#pragma once

#include <string>

#include "cli/app/command.hpp"
#include "util/style.hpp"

// The text of `--help`.

namespace ml_task::cli {

/// Lists the commands whose names start with `prefix`.
std::string overview_help(const std::string& prefix, Palette palette);
std::string command_help(const Command& command, Palette palette);

}  // namespace ml_task::cli
