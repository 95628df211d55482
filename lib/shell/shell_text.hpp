#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// A rough reading of how each place in a command is quoted. Tasks' hashes depend on its results, so
// they must not change. task/shell_script.hpp has the exact reading, which checks this one.

namespace ml_task {

enum class Quoting : std::uint8_t {
  None,
  InArray,  ///< as None, but a line break does not end the command
  Single,
  Double,
  Comment,
  HereDocument,
  LiteralHereDocument,
};

/// The quoting in force at each byte of the command.
std::vector<Quoting> quoting_of(std::string_view command);

/// What to write at a place so quoted, for the shell to pass on `value` unchanged. It is not safe
/// on its own: use fill_command().
std::string as_literal(std::string_view value, Quoting quoting);

/// Whether the text has `$name` or `${name`.
bool mentions_variable(std::string_view text, const std::string& name);

}  // namespace ml_task
