#pragma once

#include <string>
#include <string_view>

// Escapes text from a file or a server, so that it cannot pass for our message or a CI command.

namespace ml_task {

/// GitHub's runner obeys `::NAME` at the start of a line, however far it is indented, and `##[`
/// anywhere. This writes them as `\::NAME` and `##\[`. printable() does so too.
std::string without_ci_commands(std::string_view text);

/// Returns printable(text), with a space in place of each line break.
std::string printable_line(std::string_view text);

/// Returns printable(text), with every line after the first indented.
std::string printable_message(std::string_view text);

}  // namespace ml_task
