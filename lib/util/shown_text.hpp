#pragma once

#include <string>
#include <string_view>

// Keeps text from a file or a server from passing for our own, or for a command to a CI runner.

namespace ml_task {

/// GitHub's runner obeys `::NAME` at the start of a line, however far it is indented, and `##[`
/// anywhere. This writes them as `\::NAME` and `##\[`. printable() does so too.
std::string without_ci_commands(std::string_view text);

/// As printable(), with a space for each line break.
std::string printable_line(std::string_view text);

/// As printable(), and it indents each line after the first that is not indented already.
std::string printable_message(std::string_view text);

}  // namespace ml_task
