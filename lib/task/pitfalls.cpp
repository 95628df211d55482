#include "task/pitfalls.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "shell/shell_text.hpp"
#include "task/command_pitfalls.hpp"

namespace ml_task {
namespace {

void check_preemption(const Task& task, Findings& findings) {
  const RetryOptions& retry = task.retry;
  if (task.preemptible && !(retry.enabled && retry.max_retries != 0 &&
                            std::ranges::count(retry.policies, "InstanceReclaimed") > 0)) {
    findings.push_back({Severity::Warning, "preemptible-without-retry", "Preemptible",
                        "the task is preemptible, and without a retry on `InstanceReclaimed` it "
                        "stays dead once preempted",
                        "to have it start again, set:\nRetryOptions: {EnableRetry: true, "
                        "MaxRetryTimes: 5, PolicySets: [InstanceReclaimed]}"});
  }
}

/// Messages quote only an option's name, since commands often hold secrets.
void check_command(const std::string& command, Findings& findings) {
  const std::vector<Quoting> quoting = quoting_of(command);
  const auto warn = [&](const char* code, std::string message, const char* help) {
    if (std::ranges::count(findings, code, &Finding::code) == 0) {
      findings.push_back({Severity::Warning, code, "Entrypoint", std::move(message), help});
    }
  };
  const auto option_at = [&](std::size_t at) {
    return command.substr(at, command.find_first_of(" =\n", at) - at);
  };
  for (std::size_t at = 0; at < command.size(); ++at) {
    const std::string_view rest = std::string_view(command).substr(at);
    const bool may_start_a_slip = rest.front() <= ' ' || rest.front() == '\\' || rest.front() > '~';
    if (!may_start_a_slip || quoting[at] != Quoting::None) {
      continue;
    }
    const bool ends_line = rest.starts_with('\n') && (at == 0 || command[at - 1] != '\\' ||
                                                      quoting[at - 1] == Quoting::Comment);
    const std::size_t next = ends_line || rest.starts_with("\\ ") ? rest.find_first_not_of(" \t", 1)
                                                                  : std::string_view::npos;
    const bool is_before_option =
        next != std::string_view::npos && rest.substr(next).starts_with("--");
    if (is_before_option && ends_line) {
      warn("split-command",
           fmt::format("a line of `Entrypoint` starts with `{}`, so the command before it runs "
                       "without that option",
                       option_at(at + next)),
           "after `Entrypoint: >`, indent every line alike; after `Entrypoint: |`, end the line "
           "before with ` \\`");
    } else if (is_before_option) {
      warn(
          "split-command",
          fmt::format(
              "the `\\` before `{}` is followed by a space, so the option gets a space in its name",
              option_at(at + next)),
          "YAML joins these lines itself, so remove the `\\`; or start the value with `|`");
    } else if (std::ranges::any_of(std::to_array({"\u00A0", "\u3000", " –", " —"}),
                                   [&](const char* odd) { return rest.starts_with(odd); })) {
      warn("odd-character",
           "`Entrypoint` holds a non-breaking space or a long dash, which the shell takes for a "
           "letter",
           "type the spaces and dashes again");
    }
  }
}

}  // namespace

Findings find_pitfalls(const Task& task) {
  Findings findings;
  check_preemption(task, findings);
  check_command(task.entrypoint, findings);
  append(findings, find_command_pitfalls(task));
  for (std::size_t i = 0; i < task.envs.size(); ++i) {
    if (const EnvVar& variable = task.envs[i]; !variable.is_private && looks_secret(variable)) {
      findings.push_back(
          {Severity::Warning, "public-secret", item_key("Envs", i, "Name"),
           fmt::format("`{}` looks like a secret, and whoever can see the task can read it",
                       variable.name),
           fmt::format("add `IsPrivate: true`; or keep it out of the file, with `--secret-env {}`",
                       variable.name)});
    }
  }
  return findings;
}

bool looks_secret(const EnvVar& variable) {
  const std::string& value = variable.value;
  if (value.empty() || parse_boolean(value) || value.find_first_of("/$<{") == 0 ||
      (parse_number(value) && value.size() < 6)) {
    return false;
  }
  const std::string name = '_' + to_upper(variable.name);
  constexpr std::size_t shortest_token = 20;
  return std::ranges::any_of(
             std::to_array({"_TOKEN", "SECRET", "PASSWORD", "PASSWD", "_KEY", "APIKEY", "ACCESSKEY",
                            "SECRETKEY", "_SK", "_CREDENTIALS"}),
             [&](const char* ending) { return name.ends_with(ending); }) ||
         (value.size() >= shortest_token &&
          std::ranges::any_of(std::to_array({"hf_", "sk-", "ghp_", "glpat-", "AKLT"}),
                              [&](const char* start) { return value.starts_with(start); }));
}

}  // namespace ml_task
