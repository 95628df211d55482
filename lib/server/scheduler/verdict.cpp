#include "server/scheduler/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "task/launch_variables.hpp"

namespace ml_task::server {
namespace {

/// Nothing if the instance did what it should.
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

}  // namespace

std::optional<Verdict> judge(const JobRecord& job) {
  const InstanceRecord* first_failure = nullptr;
  bool is_awaited = false;
  for (const InstanceRecord& instance : job.instances) {
    if (!instance.exit) {
      is_awaited =
          is_awaited || decides_success(job.spec->framework, instance.role, instance.index);
    } else if (verdict_on(instance) &&
               (first_failure == nullptr || instance.exit->time < first_failure->exit->time)) {
      first_failure = &instance;
    }
  }
  if (first_failure != nullptr) {
    return verdict_on(*first_failure);
  }
  const bool has_any_ended = std::ranges::any_of(
      job.instances, [](const InstanceRecord& one) { return one.exit.has_value(); });
  return is_awaited || !has_any_ended ? std::nullopt : std::optional(Verdict{});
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
  if (job.earlier_tries < spec.max_retries &&
      std::ranges::count(spec.retry_triggers, job.retry_trigger()) > 0) {
    job.retry_at = *job.ended + spec.retry_interval;
  } else if (spec.holding > Duration() && job.state != State::Stopped) {
    job.held_until = *job.ended + spec.holding;
  }
}

}  // namespace ml_task::server
