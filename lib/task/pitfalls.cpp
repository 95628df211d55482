#include "task/pitfalls.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "shell/shell_text.hpp"
#include "task/command_pitfalls.hpp"

namespace ml_task {
namespace {

void check_preemption(const Task& task, Findings& findings) {
  const RetryOptions& retry = task.retry;
  const bool is_retried = retry.enabled && retry.max_retries != 0 &&
                          std::ranges::count(retry.policies, "InstanceReclaimed") > 0;
  if (task.preemptible && !is_retried) {
    findings.push_back({Severity::Warning, "preemptible-without-retry", "Preemptible",
                        "the task is preemptible, and without a retry on `InstanceReclaimed` it "
                        "stays dead once preempted",
                        "to have it start again, set:\nRetryOptions: {EnableRetry: true, "
                        "MaxRetryTimes: 5, PolicySets: [InstanceReclaimed]}"});
  }
}

/// A policy such as `LogDetectionFailed` retries the task only if that check is run.
void check_detection_policies(const Task& task, Findings& findings) {
  const Strings& policies = task.retry.policies;
  for (std::size_t i = 0; task.retry.enabled && i < policies.size(); ++i) {
    const std::string check = replace_all(policies[i], "Failed", "");
    const bool is_check = check.ends_with("Detection") || check.ends_with("Diagnosis");
    const auto runs_check = [&](const Diagnosis& one) { return one.name == check && one.enabled; };
    if (is_check && std::ranges::none_of(task.diagnoses, runs_check)) {
      findings.push_back(
          {Severity::Warning, "detection-off", item_key("RetryOptions.PolicySets", i),
           fmt::format("`{}` can never cause a retry, because `{}` is not switched on", policies[i],
                       check),
           fmt::format("add `{{Name: {}, Enable: true}}` to `DiagOptions`", check)});
    }
  }
}

/// Adds a warning about `Entrypoint`, unless there is one with this code already.
void warn_once(const char* code, std::string message, const char* help, Findings& findings) {
  if (std::ranges::count(findings, code, &Finding::code) == 0) {
    findings.push_back({Severity::Warning, code, "Entrypoint", std::move(message), help});
  }
}

/// Returns the name of the `--option` that follows the text's first character and any spaces. It
/// leaves out the option's value, because commands often hold secrets.
std::optional<std::string_view> next_option(std::string_view text) {
  const std::size_t start = text.find_first_not_of(" \t", 1);
  if (start == std::string_view::npos || !text.substr(start).starts_with("--")) {
    return std::nullopt;
  }
  return text.substr(start, text.find_first_of(" =\n", start) - start);
}

/// `rest` starts with a line end that ends a command.
void check_line_start(std::string_view rest, Findings& findings) {
  if (const std::optional<std::string_view> option = next_option(rest)) {
    warn_once("split-command",
              fmt::format("a line of `Entrypoint` starts with `{}`, so the command before it runs "
                          "without that option",
                          *option),
              "after `Entrypoint: >`, indent every line alike; after `Entrypoint: |`, end the line "
              "before with ` \\`",
              findings);
  }
}

/// `rest` starts with a backslash and a space.
void check_escaped_space(std::string_view rest, Findings& findings) {
  if (const std::optional<std::string_view> option = next_option(rest)) {
    warn_once(
        "split-command",
        fmt::format(
            "the `\\` before `{}` is followed by a space, so the option gets a space in its name",
            *option),
        "YAML joins these lines itself, so remove the `\\`; or start the value with `|`", findings);
  }
}

bool starts_with_odd_character(std::string_view text) {
  return text.starts_with("\u00A0") || text.starts_with("\u3000") || text.starts_with(" –") ||
         text.starts_with(" —");
}

/// Looks for typing mistakes outside the command's quotes and comments.
void check_command(std::string_view command, Findings& findings) {
  const std::vector<Quoting> quoting = quoting_of(command);
  for (std::size_t at = 0; at < command.size(); ++at) {
    if (quoting[at] != Quoting::None) {
      continue;
    }
    const std::string_view rest = command.substr(at);
    const bool is_escaped =
        at > 0 && command[at - 1] == '\\' && quoting[at - 1] != Quoting::Comment;
    if (rest.starts_with('\n') && !is_escaped) {
      check_line_start(rest, findings);
    } else if (rest.starts_with("\\ ")) {
      check_escaped_space(rest, findings);
    } else if (starts_with_odd_character(rest)) {
      warn_once("odd-character",
                "`Entrypoint` holds a non-breaking space or a long dash, which the shell takes for "
                "a letter",
                "type the spaces and dashes again", findings);
    }
  }
}

/// Returns false for a value such as a switch, a small number, a path or a placeholder.
bool may_be_secret(const std::string& value) {
  const bool is_small_number = parse_number(value) && value.size() < 6;
  const bool is_path_or_placeholder = value.find_first_of("/$<{") == 0;
  return !value.empty() && !parse_boolean(value) && !is_small_number && !is_path_or_placeholder;
}

bool is_name_of_secret(const std::string& name) {
  constexpr std::array endings{"_TOKEN", "SECRET",    "PASSWORD",  "PASSWD", "_KEY",
                               "APIKEY", "ACCESSKEY", "SECRETKEY", "_SK",    "_CREDENTIALS"};
  const std::string upper = '_' + to_upper(name);
  return std::ranges::any_of(endings, [&](const char* ending) { return upper.ends_with(ending); });
}

/// Returns whether the value starts as the tokens of well-known services do.
bool looks_like_token(const std::string& value) {
  constexpr std::size_t min_token_size = 20;
  constexpr std::array starts{"hf_", "sk-", "ghp_", "glpat-", "AKLT"};
  return value.size() >= min_token_size &&
         std::ranges::any_of(starts, [&](const char* start) { return value.starts_with(start); });
}

}  // namespace

Findings find_pitfalls(const Task& task) {
  Findings findings;
  check_preemption(task, findings);
  check_detection_policies(task, findings);
  check_command(task.entrypoint, findings);
  append(findings, find_command_pitfalls(task));
  for (std::size_t i = 0; i < task.envs.size(); ++i) {
    const EnvVar& variable = task.envs[i];
    if (!variable.is_private && looks_secret(variable)) {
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
  return may_be_secret(variable.value) &&
         (is_name_of_secret(variable.name) || looks_like_token(variable.value));
}

}  // namespace ml_task
