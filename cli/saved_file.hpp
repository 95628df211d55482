#pragma once

#include <string_view>

#include "cli/terminal.hpp"
#include "util/files.hpp"

namespace ml_task::cli {

/// Writes a file for the user. One of that name that differs may have been edited, so it is kept
/// as NAME.bak, with a warning.
void save_keeping_earlier(const Path& path, std::string_view content, const Terminal& terminal);

}  // namespace ml_task::cli
