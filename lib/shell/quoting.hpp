#pragma once

#include <string>
#include <string_view>

// Writes any text as one word of a shell command. shell_literal.hpp does that for a place inside a
// command that somebody else wrote.

namespace ml_task {

/// Returns the text as one word of a POSIX shell command.
std::string shell_quote(std::string_view text);
/// Returns the text as one word of a batch script. sbatch refuses a carriage return even within
/// quotes, so this writes it as `$'\r'`.
std::string batch_quote(std::string_view text);
/// Works like batch_quote(), but leaves a leading `~/` for the shell to expand.
std::string batch_quote_path(std::string_view path);

/// Puts a backslash before each character of `text` that is among `special`.
std::string with_backslashes(std::string_view text, std::string_view special);

}  // namespace ml_task
