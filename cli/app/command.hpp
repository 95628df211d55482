#pragma once

#include <cstddef>
#include <limits>
#include <string>
#include <vector>

#include "cli/app/exit_status.hpp"
#include "util/text.hpp"

namespace ml_task::cli {

class Arguments;
class Context;

struct Option {
  Strings names;      ///< without dashes; the first is the one to look it up by
  std::string value;  ///< what the help calls its value; empty for a switch
  std::string help;   ///< empty hides it
};
using Options = std::vector<Option>;

inline constexpr std::size_t any_number = std::numeric_limits<std::size_t>::max();

/// A command as data. The parser, the help and the completions all work from this.
struct Command {
  std::string name;     ///< such as `instance list`
  std::string summary;  ///< empty hides it
  std::string operands;
  std::size_t max_operands = 0;
  std::string details;
  Options options;
  Strings more_formats;  ///< for `-o`, besides text and JSON
  /// With this switch the command changes one thing after another, and prints as it goes. It then
  /// runs to its end even if its output fails. Empty if it has no such switch.
  std::string modifying_switch;
  Strings examples;
  ExitStatus (*run)(const Arguments& arguments, Context& context) = nullptr;
};

struct CommandGroup {
  std::string title;
  std::vector<Command> commands;
};

/// Every command, in the order of the help.
const std::vector<CommandGroup>& command_groups();
std::vector<const Command*> visible_commands();
/// Null if there is none.
const Command* find_command(const std::string& name);
/// The options that every command takes.
const Options& global_options();

inline Options operator+(Options left, const Options& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

}  // namespace ml_task::cli
