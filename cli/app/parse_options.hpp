#pragma once

#include <map>
#include <string>

#include "cli/app/command.hpp"
#include "util/error.hpp"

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

/// The only user of CLI11, which is slow to compile. Throws UnknownOption, or Error for a
/// missing value.
ParsedWords parse_options(const Options& options, const Strings& words);

/// The option that a word such as `--conf=x`, `-conf` or `-c` names in full; null if none.
const Option* find_option(const Options& options, std::string_view word);

}  // namespace ml_task::cli
