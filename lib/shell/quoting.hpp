#pragma once

#include <string>
#include <string_view>

// Writes any text as one word of a shell command. shell_literal.hpp does that for a place inside a
// command that somebody else wrote.

namespace ml_task {

/// One word of a POSIX shell command.
std::string shell_quote(std::string_view text);
/// One word of a batch script. sbatch refuses a carriage return even within quotes.
std::string batch_quote(std::string_view text);
/// As batch_quote(), but a leading `~/` stands for the home folder.
std::string batch_quote_path(std::string_view path);

/// Puts a backslash before each character of `text` that is among `special`.
std::string with_backslashes(std::string_view text, std::string_view special);

}  // namespace ml_task
