#include "server/scheduler/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "task/launch_variables.hpp"

namespace ml_task::server {
namespace {

/// Returns nothing if the instance, which must have exited, succeeded.
std::optional<Verdict> verdict_on(const InstanceRecord& instance) {
  const Exit& exit = *instance.exit;
  switch (exit.cause) {
    case Cause::Stopped:
      return Verdict{State::Stopped, exit.cause, "stopped"};
    case Cause::Deadline:
      return Verdict{State::Stopped, exit.cause, "the task reached its deadline"};
    case Cause::Reclaimed:
      return Verdict{State::Stopped, exit.cause, instance.name() + " was preempted"};
    case Cause::OutOfMemory:
      return Verdict{State::Failed, exit.cause, instance.name() + " ran out of memory"};
    case Cause::MachineFailure:
      return Verdict{State::Failed, exit.cause,
                     instance.name() + " lost its machine or its supervisor"};
    case Cause::None:
      break;
  }
  if (exit.code == 0) {
    return std::nullopt;
  }
  return Verdict{State::Failed, exit.cause,
                 fmt::format("{} exited with code {}", instance.name(), exit.code)};
}

const InstanceRecord* first_to_fail(const JobRecord& job) {
  const InstanceRecord* first = nullptr;
  for (const InstanceRecord& instance : job.instances) {
    if (!instance.exit || !verdict_on(instance)) {
      continue;
    }
    if (first == nullptr || instance.exit->time < first->exit->time) {
      first = &instance;
    }
  }
  return first;
}

}  // namespace

std::optional<Verdict> judge(const JobRecord& job) {
  if (const InstanceRecord* const failed = first_to_fail(job)) {
    return verdict_on(*failed);
  }
  bool has_any_exited = false;
  for (const InstanceRecord& instance : job.instances) {
    if (instance.exit) {
      has_any_exited = true;
    } else if (decides_success(job.spec->framework, instance.role, instance.index)) {
      return std::nullopt;
    }
  }
  if (!has_any_exited) {
    return std::nullopt;
  }
  return Verdict{.state = State::Completed};
}

void end_job(JobRecord& job) {
  const JobSpec& spec = *job.spec;
  const bool was_cancelled = job.state == State::Stopping;
  job.state = job.verdict->state;
  job.ended = job.instances.empty() ? now() : *job.admitted;
  for (const InstanceRecord& instance : job.instances) {
    job.ended = std::max(*job.ended, instance.exit->time);
  }
  if (was_cancelled) {
    return;
  }
  const bool has_retries_left = job.earlier_tries < spec.max_retries;
  const bool triggers_retry = std::ranges::count(spec.retry_triggers, job.retry_trigger()) > 0;
  if (has_retries_left && triggers_retry) {
    job.retry_at = *job.ended + spec.retry_interval;
  } else if (spec.holding > Duration() && job.state != State::Stopped) {
    job.held_until = *job.ended + spec.holding;
  }
}

}  // namespace ml_task::server
