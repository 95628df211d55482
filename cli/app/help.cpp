#include "cli/app/help.hpp"

#include <fmt/core.h>

#include "cli/app/arguments.hpp"
#include "util/unicode.hpp"

namespace ml_task::cli {
namespace {

constexpr std::size_t page_width = 80;

/// `term`, and beside it `text`, wrapped to the page.
std::string entry(const std::string& term, const std::string& text, std::size_t indent) {
  std::string lines;
  std::string line = "  " + term;
  if (display_width(line) + 2 > indent) {
    lines = std::exchange(line, "") + '\n';
  }
  for (const std::string& word : split(text, ' ')) {
    if (display_width(line) > indent && display_width(line) + display_width(word) >= page_width) {
      lines += std::exchange(line, "") + '\n';
    }
    line.append(display_width(line) < indent ? indent - display_width(line) : 1, ' ').append(word);
  }
  return lines + line + '\n';
}

std::string heading(const std::string& title, Palette palette) {
  return fmt::format("\n{}\n", palette.paint(Style::Bold, title + ':'));
}

std::string option_list(const std::string& title, const Options& options, Palette palette) {
  constexpr std::size_t indent = 30;
  std::string text;
  for (const Option& option : options) {
    std::string letter = "    ";
    Strings others;
    for (const std::string& name : option.names) {
      if (name.size() == 1 && letter.starts_with(' ')) {
        letter = with_dashes(name) + ", ";
      } else if (name != option.names.front()) {
        others.push_back(with_dashes(name));
      }
    }
    if (!option.help.empty()) {
      text +=
          entry(fmt::format("{}--{}{}{}", letter, option.names.front(),
                            option.value.empty() ? "" : " ", option.value),
                option.help + (others.empty() ? "" : " (also " + join(others, ", ") + ")"), indent);
    }
  }
  return text.empty() ? "" : heading(title, palette) + text;
}

std::string example_list(const Strings& examples, Palette palette) {
  return heading("Examples", palette) + "  " + join(examples, "\n  ") + '\n';
}

}  // namespace

std::string overview_help(const std::string& prefix, Palette palette) {
  constexpr std::size_t indent = 18;
  std::string text = fmt::format(
      "Checks, submits and follows tasks on Volcengine, Slurm or this machine.\n\n{} ml_task "
      "COMMAND [OPTIONS]\n",
      palette.paint(Style::Bold, "Usage:"));
  Strings examples;
  for (const CommandGroup& group : command_groups()) {
    std::string entries;
    for (const Command& command : group.commands) {
      if (!command.summary.empty() && command.name.starts_with(prefix)) {
        entries += entry(command.name, command.summary, indent);
        examples.push_back(command.examples.front());
      }
    }
    text += entries.empty() ? "" : heading(group.title, palette) + entries;
  }
  if (prefix.empty()) {
    examples = {"ml_task validate task.yaml",
                "ml_task submit -c task.yaml --profile local --follow", "ml_task submit --help"};
  }
  return text + option_list("Options for every command", global_options(), palette) +
         example_list(examples, palette);
}

std::string command_help(const Command& command, Palette palette) {
  return fmt::format("{}.\n\n{} ml_task {} [OPTIONS]{}{}\n{}", command.summary,
                     palette.paint(Style::Bold, "Usage:"), command.name,
                     command.operands.empty() ? "" : " ", command.operands,
                     command.details.empty() ? "" : '\n' + command.details + '\n') +
         option_list("Options", command.options, palette) +
         option_list("Options for every command", global_options(), palette) +
         example_list(command.examples, palette);
}

}  // namespace ml_task::cli
