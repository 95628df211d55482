#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "cli/app/command.hpp"
#include "util/time.hpp"

namespace ml_task::cli {

/// One command's arguments. Options are looked up by their first name, and if one is repeated its
/// last value counts. Every method throws Error, of the kind Invalid, for what the user got wrong.
class Arguments {
 public:
  /// `words` come after the command's name. As with the vendor's CLI, a long option may have one
  /// dash, and a value may start with one.
  Arguments(const Command& command, const Strings& words);

  [[nodiscard]] const Command& command() const { return command_; }
  [[nodiscard]] const Strings& operands() const { return operands_; }

  /// Returns how many operands come before `--`.
  [[nodiscard]] std::size_t operands_before_dashes() const { return operands_before_dashes_; }
  /// Returns every value that the option was given, in order.
  [[nodiscard]] const Strings& all(const std::string& option) const { return values_.at(option); }
  [[nodiscard]] std::optional<std::string> text(const std::string& option) const;
  /// Returns nothing if the switch is not given, and false for `--switch=false`.
  [[nodiscard]] std::optional<bool> setting(const std::string& option) const;
  [[nodiscard]] bool flag(const std::string& option) const {
    return setting(option).value_or(false);
  }
  [[nodiscard]] std::optional<std::size_t> count(const std::string& option) const;
  [[nodiscard]] std::optional<Duration> duration(const std::string& option) const;
  [[nodiscard]] std::optional<int> port(const std::string& option) const;
  [[nodiscard]] int as_port(const std::string& word) const;
  /// Ignores letter case, and returns the value as `choices` spells it.
  [[nodiscard]] std::optional<std::string> choice(const std::string& option,
                                                  const Strings& choices) const;

  /// Returns an error whose hint points to the command's help.
  [[nodiscard]] Error usage_error(const std::string& message) const;

 private:
  void parse(const Strings& words);
  void check_switches() const;
  void check_operand_count() const;

  const Command& command_;
  std::map<std::string, Strings> values_;
  Strings operands_;
  std::size_t operands_before_dashes_ = 0;
};

/// Returns `-x` or `--name`.
std::string with_dashes(const std::string& option_name);

}  // namespace ml_task::cli
