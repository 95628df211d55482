#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// A rough reading of how each place in a command is quoted. Tasks' hashes depend on its results, so
// they must not change. shell_script.hpp has the exact reading, which checks this one.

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

/// Returns the quoting in force at each byte of the command.
std::vector<Quoting> quoting_of(std::string_view command);

/// Returns what to write at a place with this quoting, so that the shell passes on `value`
/// unchanged. It is not safe in every place: use fill_command(), which checks the result.
std::string as_literal(std::string_view value, Quoting quoting);

/// Returns whether the text has `$name` or `${name`.
bool mentions_variable(std::string_view text, const std::string& name);

}  // namespace ml_task
