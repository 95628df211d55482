#pragma once

#include <map>
#include <string>

#include "cli/app/command.hpp"
#include "util/error.hpp"

// Sorts the words of a command line into options and operands. Commands use Arguments instead.

namespace ml_task::cli {

struct ParsedWords {
  std::map<std::string, Strings> values;  ///< under each option's first name, given or not
  Strings operands;
  std::size_t operands_before_dashes = 0;
};

/// A word looks like an option, but the command has no such option.
struct UnknownOption : Error {
  using Error::Error;
};

/// Throws UnknownOption, or Error for a missing value. This is the only user of CLI11, which is
/// slow to compile.
ParsedWords parse_options(const Options& options, const Strings& words);

/// Returns the option that a word such as `--conf=x`, `-conf` or `-c` names in full, or null.
const Option* find_option(const Options& options, std::string_view word);

/// Returns whether the option's value is the word after `word`, as in `--conf x` but not
/// `--conf=x`.
bool takes_next_word(const Option& option, std::string_view word);

}  // namespace ml_task::cli
