#include "flows/retry_chain.hpp"

#include <algorithm>

#include "backend/server_clock.hpp"

namespace ml_task {

bool is_plainly_last(const Job& job) {
  const EndCause cause = job.progress.cause;
  const bool is_stopped_by_us = cause == EndCause::Cancelled || cause == EndCause::StoppedEarly;
  const bool is_alone = job.retry_of.empty() && job.latest_retry.empty() && job.copy_of.empty();
  return job.progress.has_succeeded() || (is_stopped_by_us && is_alone);
}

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

std::vector<Job> jobs_awaiting_retry(JobFilter filter, Jobs& jobs) {
  constexpr std::chrono::hours max_retry_interval{2};
  filter.statuses = {Status::Failed, Status::Killed};
  filter.changed_since = server_now() - max_retry_interval;
  Strings ids;
  for (const Job& job : jobs.list(filter)) {
    if (job.latest_retry.empty() && !is_plainly_last(job)) {
      ids.push_back(job.id);
    }
  }
  // These are read side by side, so only the few that have retries are asked about one by one.
  std::vector<Job> awaiting;
  for (JobDetails& details : ids.empty() ? std::vector<JobDetails>() : jobs.describe(ids)) {
    if (details.task.retry.enabled && jobs.expected_retry(details.job.id)) {
      awaiting.push_back(std::move(details.job));
    }
  }
  return awaiting;
}

std::vector<Job> earlier_tries_of(const Job& job, Jobs& jobs) {
  if (job.retry_of.empty()) {
    return {};
  }
  const auto is_earlier_try = [&](const Job& other) {
    const bool is_of_chain = other.id == job.retry_of || other.retry_of == job.retry_of;
    return is_of_chain && other.id != job.id && other.created <= job.created;
  };
  std::vector<Job> tries = jobs.list({.name_part = job.name, .keep = is_earlier_try});
  std::ranges::reverse(tries);
  return tries;
}

}  // namespace ml_task
