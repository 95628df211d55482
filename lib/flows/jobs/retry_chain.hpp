#pragma once

#include <optional>
#include <string>

#include "backend/jobs.hpp"

// The platform retries a task as a new job. To us the whole chain is one task.

namespace ml_task {

/// No retry comes later than this after the end of the try before it.
inline constexpr std::chrono::hours max_retry_interval{2};

/// Returns true if a job that has ended shows by itself that no retry follows. False means that the
/// back end must be asked, which costs two requests; that adds up when hundreds of tasks are
/// cancelled.
bool is_known_to_be_last(const Job& job);

/// Returns the latest retry of the job's chain, if that is a newer job.
std::optional<Job> newer_try_of(const Job& job, Jobs& jobs);

/// Returns the job that takes the place of one that has ended: its latest retry, or the job that it
/// was a copy of.
std::optional<Job> successor_of(const Job& job, Jobs& jobs);

/// What follows a job that has ended. If neither member is set, the task is over.
struct Continuation {
  std::optional<Time> retry_due;  ///< a retry is still to start
  std::optional<Job> next;        ///< its successor
};

/// Asks the back end. A retry that starts while it asks is not missed.
Continuation continuation_of(const std::string& id, Jobs& jobs);

/// Returns whether the chain has ended without success, and no retry is to come.
bool has_failed_for_good(Job job, Jobs& jobs);

/// Returns the jobs that are listed as ended, but are about to run again. It ignores the filter's
/// statuses.
std::vector<Job> jobs_awaiting_retry(JobFilter filter, Jobs& jobs);

/// Returns the jobs that wait or run, and then jobs_awaiting_retry(). A job may come twice.
std::vector<Job> unfinished_jobs(JobFilter filter, Jobs& jobs);

/// Returns the tries that came before this one, oldest first, without those that have been deleted.
std::vector<Job> earlier_tries_of(const Job& job, Jobs& jobs);

/// Returns the try before this one if this one was stopped as a futile retry, and otherwise the job
/// itself. It never throws Error.
Job last_whole_try_of(const Job& job, Jobs& jobs);

}  // namespace ml_task
