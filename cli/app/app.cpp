#include "cli/app/app.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "cli/app/context.hpp"
#include "cli/app/help.hpp"
#include "cli/app/parse_options.hpp"
#include "cli/app/vendor_cli.hpp"
#include "cli/terminal/held_output.hpp"
#include "util/interrupt.hpp"

namespace ml_task::cli {
namespace {

constexpr int after_signal = 128;

Strings command_names() {
  Strings names;
  std::ranges::transform(visible_commands(), std::back_inserter(names), &Command::name);
  return names;
}

bool starts_a_command(const std::string& name) {
  return find_command(name) == nullptr &&
         std::ranges::any_of(command_names(), [&](const std::string& known) {
           return known.starts_with(name + ' ');
         });
}

/// A command line, with the command's name taken out.
struct Invocation {
  std::string name;
  Strings words;
};

/// The options for every command may come before the name, and between its words.
Invocation take_name(const Strings& words) {
  Invocation invocation;
  auto word = words.begin();
  for (; word != words.end() && (invocation.name.empty() || starts_a_command(invocation.name));
       ++word) {
    if (const Option* const option = find_option(global_options(), *word)) {
      invocation.words.push_back(*word);
      if (!option->value.empty() && !contains(*word, "=") && word + 1 != words.end()) {
        invocation.words.push_back(*++word);
      }
    } else if (*word == "help") {
      invocation.words.emplace_back("--help");
    } else if (invocation.name.empty() && (*word == "--version" || *word == "-v" || *word == "v")) {
      invocation.name = "version";
    } else if (!invocation.name.empty() || *word != "ml_task") {  // as in `volc ml_task submit`
      invocation.name += (invocation.name.empty() ? "" : " ") + *word;
    }
  }
  invocation.words.insert(invocation.words.end(), word, words.end());
  return invocation;
}

Error unknown_command(const std::string& name) {
  if (name.starts_with('-')) {
    return {ErrorKind::Invalid,
            fmt::format("`{}` comes before any command", name.substr(0, name.find('='))),
            "name the command first, as in `ml_task submit -c task.yaml`"};
  }
  const std::optional<std::string> closest =
      name == "stop" || name == "kill" ? "cancel" : closest_match(name, command_names());
  return {ErrorKind::Invalid, fmt::format("unknown command `{}`", name),
          closest ? fmt::format("the closest is `ml_task {}`", *closest)
                  : "`ml_task --help` lists the commands"};
}

/// A command that changes several things does all of them, whatever becomes of its output. If both
/// fail, the command's own failure is the one that is reported.
ExitStatus run_to_the_end(const Arguments& arguments, Context& context) {
  const Command& command = arguments.command();
  if (command.modifying_switch.empty() || !arguments.flag(command.modifying_switch)) {
    return command.run(arguments, context);
  }
  OutputFailureHeld held;  // not const, since printing changes it
  const ExitStatus status = command.run(arguments, context);
  if (status == ExitStatus::Done) {
    held.rethrow();
  }
  return status;
}

ExitStatus dispatch(const Strings& words, const Variables& environment, Terminal& terminal) {
  const auto [name, rest] = take_name(words);
  const Command* const command = find_command(name);
  if (command == nullptr) {
    if (!name.empty() && !starts_a_command(name)) {
      if (is_called_volc() && !name.starts_with('-')) {
        pass_to_vendor(words, name, environment);
      }
      throw unknown_command(name);
    }
    if (Arguments(Command(), rest).flag("help")) {
      Terminal::print(overview_help(name, terminal.output_palette()));
      return ExitStatus::Done;
    }
    Terminal::print_aside(overview_help(name, terminal.message_palette()));
    return ExitStatus::Invalid;
  }
  const Arguments arguments(*command, rest);
  if (arguments.flag("help")) {
    Terminal::print(command_help(*command, terminal.output_palette()));
    return ExitStatus::Done;
  }
  Context context(arguments, environment, terminal);
  catch_interrupts();
  const ExitStatus status = run_to_the_end(arguments, context);
  throw_if_interrupted();  // an interrupt is never success
  return status;
}

}  // namespace

int run(Strings words) noexcept {
  const Variables environment = process_environment();
  Terminal terminal(environment);
  try {
    words.erase(words.begin(), words.begin() + (words.empty() ? 0 : 1));
    return static_cast<int>(dispatch(words, environment, terminal));
  } catch (const Error& error) {
    terminal.error(error);
    return static_cast<int>(exit_status_of(error.kind()));
  } catch (const Interrupted& interrupt) {
    return after_signal + interrupt.signal;
  } catch (const OutputClosed&) {
    return after_signal + SIGPIPE;
  } catch (const std::exception& error) {
    terminal.error(Error(ErrorKind::Other, error.what()));
    return static_cast<int>(ExitStatus::Failure);
  }
}

}  // namespace ml_task::cli
