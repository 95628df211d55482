#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// As much of the shell's syntax as it takes to say how a place in a command is quoted.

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

/// What to write at a place so quoted, for the shell to pass on `value` unchanged.
std::string as_literal(std::string_view value, Quoting quoting);

/// Whether the text has `$name` or `${name`.
bool mentions_variable(std::string_view text, const std::string& name);

}  // namespace ml_task
