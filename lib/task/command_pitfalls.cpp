#include "task/command_pitfalls.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>
#include <span>

#include "shell/shell_script.hpp"
#include "util/text_search.hpp"

namespace ml_task {
namespace {

using shell::Command;

/// Returns whether `word` is in `words`, which has a space before and after each of its words.
bool is_among(const std::string& word, std::string_view words) {
  return contains(words, ' ' + word + ' ');
}

/// Returns the command's name without its folder. The end of a group has an empty name.
std::string name_of(const Command& command) {
  return command.words.empty() ? "" : command.words[0].substr(command.words[0].rfind('/') + 1);
}

bool has_keyword(const Command& command, std::string_view keywords) {
  return std::ranges::any_of(command.keywords,
                             [&](const std::string& word) { return is_among(word, keywords); });
}

/// Returns whether the command may be the task's real work, and not a tool that prepares or
/// reports.
bool is_work(const Command& command) {
  constexpr std::string_view tools =
      " . : (( [ [[ apt apt-get awk break case cat cd chmod continue cp curl cut date declare df "
      "du echo eval exit export false find for free function git grep head hostname hy-smi ibstat "
      "id ifconfig ip kill ln local ls lscpu mkdir module mv nproc nvcc nvidia-smi pip pip3 popd "
      "printenv printf ps pushd pwd read return rm rsync sed set shift shopt sleep sort source "
      "sync tail tar tee test touch tr trap true ts ulimit umask uname uniq unset unzip wait wc "
      "wget which whoami ";
  const std::string name = name_of(command);
  if (name.empty() || is_among(name, tools)) {
    return false;
  }
  const bool sets_up_environment = is_among(name, " conda env ") &&
                                   (command.words.size() == 1 || command.words[1] == "activate");
  const bool prints_version = std::ranges::count(command.words, "--version") > 0;
  const bool is_in_background = command.ending == "&";
  const bool is_condition = has_keyword(command, " if elif while until ! ");
  return !sets_up_environment && !prints_version && !is_in_background && !is_condition;
}

/// Returns whether `set -e` is in force after the commands.
bool exits_on_error(std::span<const Command> commands) {
  bool is_set = false;
  for (const Command& command : commands) {
    for (std::size_t i = 1; i < command.words.size() && command.words[0] == "set"; ++i) {
      const std::string& word = command.words[i];
      if (word == "errexit") {
        is_set = command.words[i - 1].starts_with('-');
      } else if (word.find_first_of("-+") == 0 && contains(word, "e")) {
        is_set = word.starts_with('-');
      }
    }
  }
  return is_set;
}

bool mentions(std::span<const Command> commands, std::string_view text) {
  const auto has_text = [&](const std::string& word) { return contains(word, text); };
  return std::ranges::any_of(commands, [&](const Command& command) {
    return std::ranges::any_of(command.words, has_text) ||
           std::ranges::any_of(command.assignments, has_text);
  });
}

/// Returns the name of a filter, such as `tee`, that the task's work is piped into.
std::optional<std::string> filter_after_work(std::span<const Command> commands) {
  bool has_worked = false;
  bool is_piping_work = false;
  for (const Command& command : commands) {
    std::string name = name_of(command);
    if (is_piping_work && command.ending != "&" &&
        is_among(name, " tee cat grep sed awk tail ts ")) {
      return name;
    }
    has_worked = has_worked || is_work(command);
    const bool ends_group = name.empty() && has_keyword(command, " done fi esac } ) ");
    is_piping_work = command.ending == "|" && (is_work(command) || (ends_group && has_worked));
  }
  return std::nullopt;
}

void check_pipes(std::span<const Command> commands, Findings& findings) {
  const std::optional<std::string> filter = filter_after_work(commands);
  if (filter && !mentions(commands, "pipefail") && !mentions(commands, "PIPESTATUS")) {
    findings.push_back(
        {Severity::Warning, "crash-hidden-by-pipe", "Entrypoint",
         fmt::format("a crash before `| {0}` would count as success, because a pipe ends with the "
                     "status of its last command",
                     *filter),
         "start `Entrypoint` with the line `set -eo pipefail`"});
  }
}

void check_last_command(std::span<const Command> commands, Findings& findings) {
  if (commands.empty() || !is_among(name_of(commands.back()), " echo printf date ")) {
    return;
  }
  const auto last_work = std::find_if(commands.rbegin(), commands.rend(), is_work);
  if (last_work == commands.rend() || name_of(*last_work) == "exec") {
    return;
  }
  const std::span<const Command> before = commands.first(commands.rend() - last_work - 1);
  const std::span<const Command> from_work = commands.subspan(before.size());
  const bool handles_failure =
      mentions(before, "ERR") || std::ranges::any_of(from_work, [](const Command& command) {
        return is_among(name_of(command), " exit return ");
      });
  const auto next_statement = std::ranges::find_if(from_work, [](const Command& command) {
    return command.ending != "&&" && command.ending != "|";
  });
  const bool is_one_chain = from_work.end() - next_statement <= 1;
  if (handles_failure || is_one_chain) {
    return;
  }
  const bool is_fallback = next_statement->ending == "||";
  if (is_fallback || !exits_on_error(before)) {
    findings.push_back(
        {Severity::Warning, "crash-hidden-by-echo", "Entrypoint",
         fmt::format("`Entrypoint` ends with `{}`, so a crash before that would count as success",
                     name_of(commands.back())),
         is_fallback ? "after `||`, end with a failure, as in `|| { echo failed; exit 1; }`"
                     : "start `Entrypoint` with the line `set -e`"});
  }
}

/// Returns whether the name looks like a template's variable. Images and the platform set names in
/// capitals, so only a few of those count.
bool looks_like_parameter(const std::string& name) {
  if (name != to_upper(name)) {
    return !name.ends_with("_proxy");
  }
  return std::ranges::any_of(split(name, '_'), [](const std::string& part) {
    return is_among(part, " BATCH DATASET DROPOUT EPOCHS LEARNING LR SEED ");
  });
}

/// Returns whether the command runs text that we cannot see, which may set any variable.
bool may_set_anything(const Command& command) {
  const std::string name = name_of(command);
  const std::string argument = command.words.size() > 1 ? command.words[1] : "";
  if (name == "export") {
    return argument.find_first_of("$`") == 0;
  }
  const bool sets_up_environment = contains_any(argument, {"activate", "conda", "bashrc"});
  return is_among(name, " . source eval ") && !sets_up_environment;
}

/// Adds the name that each word starts with, such as the `a` of `a=1` or `"a[0]"`.
void add_assigned_names(const Strings& words, std::set<std::string>& names) {
  for (const std::string& word : words) {
    const std::string bare = replace_all(replace_all(word, "\"", ""), "'", "");
    names.insert(bare.substr(0, bare.find_first_of("[+=")));
  }
}

std::set<std::string> names_set_by(const Task& task, const shell::Script& script) {
  std::set<std::string> names(script.assigned.begin(), script.assigned.end());
  for (const EnvVar& variable : task.envs) {
    names.insert(variable.name);
  }
  for (const Command& command : script.commands) {
    add_assigned_names(command.assignments, names);
    if (is_among(name_of(command),
                 " declare export for getopts let local mapfile printf read readarray readonly "
                 "select typeset ")) {
      add_assigned_names(command.words, names);
    }
  }
  return names;
}

void check_variables(const Task& task, const shell::Script& script, Findings& findings) {
  if (script.expanded.empty() || std::ranges::any_of(script.commands, may_set_anything)) {
    return;
  }
  constexpr std::size_t max_warnings = 10;
  std::set<std::string> known = names_set_by(task, script);
  for (const std::string& name : script.expanded) {
    if (findings.size() < max_warnings && looks_like_parameter(name) && known.insert(name).second) {
      findings.push_back(
          {Severity::Warning, "unset-variable",
           contains(task.entrypoint, "${" + name + '}') ? "Entrypoint" : "Args",
           fmt::format("nothing in the task sets `${{{}}}`, so it will probably be empty", name),
           fmt::format("add `--var {0}=VALUE`, or make it a sweep's parameter; if the image sets "
                       "it, write `${{{0}:?}}`",
                       name)});
    }
  }
}

}  // namespace

Findings find_command_pitfalls(const Task& task) {
  // A batch script may be in another language, and inherits the variables of whoever submits it.
  if (is_batch_script(task)) {
    return {};
  }
  shell::Script script = shell::read_script(task.command());
  Findings findings;
  check_variables(task, script, findings);
  std::erase_if(script.commands, [](const Command& command) { return command.is_substituted; });
  check_pipes(script.commands, findings);
  check_last_command(script.commands, findings);
  return findings;
}

}  // namespace ml_task
