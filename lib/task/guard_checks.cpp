#include "task/guard_checks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "task/grep_pattern.hpp"
#include "task/instance_name.hpp"
#include "task/launch_variables.hpp"

namespace ml_task {
namespace {

/// Returns the last worker or, if no worker runs the command, the leading role's last instance.
InstanceName last_instance(const Task& task) {
  auto role = std::ranges::find(task.roles, "worker", &Role::name);
  if (role == task.roles.end() || !runs_command(task.framework, role->name, 0)) {
    role = std::ranges::find(task.roles, leading_instance(task.roles).role, &Role::name);
  }
  const bool do_all_run_it = runs_command(task.framework, role->name, 1);
  return {role->name, do_all_run_it ? role->replicas - 1 : 0};
}

/// Returns whether the task has that instance, and it runs the command.
bool has_command(const Task& task, const InstanceName& instance) {
  const auto role = std::ranges::find(task.roles, instance.role, &Role::name);
  return role != task.roles.end() && instance.index < role->replicas &&
         runs_command(task.framework, role->name, static_cast<std::size_t>(instance.index));
}

void check_progress(const Guard& guard, Findings& findings) {
  const std::string pattern = as_one_line(guard.progress);
  if (const std::optional<PatternProblem> problem = find_pattern_problem(pattern)) {
    findings.push_back(
        {Severity::Error, "invalid-pattern", "Guard.Progress", problem->message, problem->help});
  } else if (!pattern.empty() && guard.stall_after > Seconds() && matches_only_one_text(pattern)) {
    findings.push_back(
        {Severity::Warning, "constant-progress", "Guard.Progress",
         "the text that this matches never changes, so a healthy run would count as stalled",
         "match the number too, as in `step [0-9]+`"});
  }
}

void check_fail_on(const Guard& guard, Findings& findings) {
  for (std::size_t i = 0; i < guard.fail_on.size(); ++i) {
    const std::string pattern = as_one_line(guard.fail_on[i]);
    std::optional<PatternProblem> problem = find_pattern_problem(pattern);
    if (!problem && matches_every_line(pattern)) {
      problem = {"this pattern matches every line, so the first one would end the try",
                 "look for a `|` at one end, or a `*` that should be a `+`"};
    }
    if (problem) {
      findings.push_back({Severity::Error, "invalid-pattern", item_key("Guard.FailOn", i),
                          problem->message, problem->help});
    }
  }
}

void check_times(const Task& task, Findings& findings) {
  const Guard& guard = task.guard;
  if (task.deadline > Seconds() && guard.signal_before >= task.deadline) {
    findings.push_back(
        {Severity::Error, "invalid-value", "Guard.SignalBefore",
         fmt::format("the task may run for only {}, so it cannot be told {} before",
                     format_duration(*task.deadline), format_duration(*guard.signal_before)),
         "lower it, or raise `ActiveDeadlineSeconds`"});
  }
  if (guard.start_within && guard.start_within < guard.stall_after) {
    findings.push_back({Severity::Note, "guard-no-effect", "Guard.StartWithin",
                        fmt::format("the first progress may take as long as `StallAfter`, {}",
                                    format_duration(*guard.stall_after))});
  }
  const bool has_time = guard.stall_after || guard.start_within;
  if (!has_time && (!guard.progress.empty() || !guard.instance.empty())) {
    findings.push_back({Severity::Warning, "guard-no-effect",
                        guard.progress.empty() ? "Guard.Instance" : "Guard.Progress",
                        "progress is not watched, because no time is set for it",
                        "add `StallAfter`, or submit with `--stall-after`"});
  }
}

}  // namespace

Findings check_guard(const Task& task) {
  Findings findings;
  check_progress(task.guard, findings);
  check_fail_on(task.guard, findings);
  check_times(task, findings);
  if (!task.roles.empty() && !watched_instance(task)) {
    findings.push_back(
        {Severity::Error, "invalid-value", "Guard.Instance",
         fmt::format("no instance named `{}` runs the command", task.guard.instance),
         fmt::format("write `first`, `last`, or a name such as `{}`", last_instance(task).text())});
  }
  return findings;
}

std::optional<std::string> watched_instance(const Task& task) {
  const std::string& name = task.guard.instance;
  if (name.empty() || equal_ignoring_case(name, "first")) {
    return leading_instance(task.roles).text();
  }
  if (equal_ignoring_case(name, "last")) {
    return last_instance(task).text();
  }
  const std::optional<InstanceName> named = parse_instance_name(name);
  if (!named || !has_command(task, *named)) {
    return std::nullopt;
  }
  return named->text();
}

}  // namespace ml_task
