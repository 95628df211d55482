#include "flows/retry_chain.hpp"

#include <fmt/core.h>

#include "util/interrupt.hpp"

namespace ml_task {
namespace {

std::optional<Job> newer_try_of(const Job& job, Jobs& jobs) {
  // The back end may note the latest retry on the chain's first job alone.
  const std::string id = job.latest_retry.empty() && !job.retry_of.empty()
                             ? jobs.status({job.retry_of}).front().latest_retry
                             : job.latest_retry;
  if (id.empty() || id == job.id) {
    return std::nullopt;
  }
  Job latest = jobs.status({id}).front();
  return latest.created < job.created ? std::nullopt : std::optional(std::move(latest));
}

}  // namespace

std::optional<Job> successor_of(const Job& job, Jobs& jobs) {
  if (job.progress.has_succeeded()) {
    return std::nullopt;
  }
  if (!job.copy_of.empty()) {
    Job original = jobs.status({job.copy_of}).front();
    return original.copy_of.empty() ? std::optional(std::move(original)) : std::nullopt;
  }
  return newer_try_of(job, jobs);
}

bool has_failed_for_good(Job job, Jobs& jobs) {
  job = jobs.status({job.id}).front();
  while (job.progress.has_ended() && !job.progress.has_succeeded()) {
    // In this order, a retry that starts between the two questions is not missed.
    if (jobs.expected_retry(job.id)) {
      return false;
    }
    std::optional<Job> next = successor_of(jobs.status({job.id}).front(), jobs);
    if (!next) {
      return true;
    }
    job = std::move(*next);
  }
  return false;
}

void cancel_chain(const std::string& id, Jobs& jobs, Events& events) {
  constexpr std::chrono::minutes longest_wait{10};
  bool has_warned = false;
  for (std::string current = id;;) {
    jobs.cancel(current, "");
    const std::optional<Time> retry = jobs.expected_retry(current);
    if (const std::optional<Job> next = newer_try_of(jobs.status({current}).front(), jobs)) {
      current = next->id;
      continue;
    }
    if (!retry) {
      return;
    }
    const std::string problem =
        fmt::format("task {} has failed, and its retry in {} cannot be called off", current,
                    format_duration(std::max(*retry - now(), Duration())));
    if (*retry - now() > longest_wait) {
      throw Error(ErrorKind::Other, problem, "cancel it again once the retry has started");
    }
    if (!std::exchange(has_warned, true)) {
      events.warning(problem + "; waiting to stop it as it starts");
    }
    pause_for(std::clamp<Duration>((*retry - now()) / 2, Duration(200), std::chrono::seconds(5)));
  }
}

}  // namespace ml_task
