// Writes the manual pages from the commands, for the build.

#include <fmt/core.h>

#include "cli/app/commands.hpp"
#include "util/files.hpp"
#include "util/unicode.hpp"
#include "util/user_files.hpp"
#include "util/version.hpp"

namespace ml_task::cli {
namespace {

std::string roff_character(char32_t code) {
  switch (code) {
    case '-':
      return "\\-";
    case '\\':
      return "\\e";
    case '\'':
      return "\\(aq";
    case '\n':
      return " ";
    default:
      return code > '~' ? fmt::format("\\[u{:04X}]", static_cast<unsigned>(code))
                        : std::string(1, static_cast<char>(code));
  }
}

/// Returns the text as one line of roff. What is between backticks becomes bold.
std::string roff(std::string_view text) {
  std::string line = "\\&";
  bool is_bold = false;
  while (!text.empty()) {
    const auto character = first_character(text);
    text.remove_prefix(character.size);
    if (character.code == '`') {
      is_bold = !is_bold;
      line += is_bold ? "\\fB" : "\\fR";
    } else {
      line += roff_character(character.code);
    }
  }
  return line + '\n';
}

std::string page_name(const Command& command) {
  return "ml_task-" + replace_all(command.name, " ", "-");
}

std::string page_heading(const std::string& name, const std::string& summary,
                         std::string_view usage) {
  return fmt::format(".TH {} 1 \"\" \"ml_task {}\"\n.SH NAME\n{} \\- {}.SH SYNOPSIS\n{}",
                     to_upper(name), program_version(), name, roff(summary), roff(usage));
}

std::string option_section(const Options& options) {
  std::string text = ".SH OPTIONS\n";
  for (const Option& option : options) {
    Strings names;
    for (const std::string& name : option.names) {
      names.push_back(fmt::format("`{}`", with_dashes(name)));
    }
    if (!option.is_hidden()) {
      text += fmt::format(".TP\n{}{}", roff(trim(join(names, ", ") + ' ' + option.value)),
                          roff(option.help + '.'));
    }
  }
  return text;
}

std::string page_of(const Command& command) {
  const std::string usage =
      fmt::format("`ml_task {}` [OPTIONS] {}", command.name, command.operands);
  std::string text = page_heading(page_name(command), command.summary, trim(usage));
  if (!command.details.empty()) {
    text += ".SH DESCRIPTION\n" + roff(command.details);
  }
  text += option_section(command.options + global_options()) + ".SH EXAMPLES\n.nf\n";
  for (const std::string& example : command.examples) {
    text += roff(example);
  }
  return text + ".fi\n.SH SEE ALSO\n.BR ml_task (1)\n";
}

std::string overview_page() {
  std::string text =
      page_heading("ml_task", "Check, submit and follow tasks on Volcengine, Slurm or this machine",
                   "`ml_task` COMMAND [OPTIONS]") +
      ".SH COMMANDS\n";
  for (const CommandGroup& group : command_groups()) {
    text += fmt::format(".SS {}\n", group.title);
    for (const Command& command : group.commands) {
      if (!command.is_hidden()) {
        text += fmt::format(".TP\n.BR {} (1)\n{}", page_name(command), roff(command.summary + '.'));
      }
    }
  }
  return text + option_section(global_options()) + ".SH SEE ALSO\n" +
         roff(
             "The manual, in `share/doc/ml-task` of the installation. Its page `docs/scripts.md` "
             "lists the exit statuses.");
}

ExitStatus run_manual(const Arguments& arguments, Context& /*context*/) {
  if (arguments.operands().empty()) {
    throw arguments.usage_error("`manual` needs a folder");
  }
  const Path folder = arguments.operands().front();
  make_user_directories(folder);
  replace_file(folder / "ml_task.1", overview_page(), /*keeps_mode=*/true);
  for (const Command* const command : visible_commands()) {
    replace_file(folder / (page_name(*command) + ".1"), page_of(*command), /*keeps_mode=*/true);
  }
  return ExitStatus::Done;
}

}  // namespace

Command manual_command() {
  return {.name = "manual", .operands = "DIR", .max_operands = 1, .run = run_manual};
}

}  // namespace ml_task::cli
