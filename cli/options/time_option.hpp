#pragma once

#include <optional>
#include <string>

#include "cli/app/arguments.hpp"

namespace ml_task::cli {

/// Reads an RFC 3339 time, a date with or without a time of day in this machine's zone, or a
/// duration, which means that long ago.
std::optional<Time> read_time_option(const Arguments& arguments, const std::string& option);

}  // namespace ml_task::cli
