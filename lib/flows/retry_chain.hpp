#pragma once

#include <optional>
#include <string>

#include "backend/jobs.hpp"

// The platform retries a task as a new job. To us the whole chain is one task.

namespace ml_task {

/// Whether a job that has ended is the last of its chain, going by what is known of it already.
/// Asking the back end costs two requests, which adds up when hundreds are cancelled.
bool is_plainly_last(const Job& job);

/// The latest retry of the job's chain, if that is a newer job.
std::optional<Job> newer_try_of(const Job& job, Jobs& jobs);

/// The newer job that stands for one that has ended: its latest retry, or what it was a copy of.
std::optional<Job> successor_of(const Job& job, Jobs& jobs);

/// Whether the chain has ended without success, and no retry is to come.
bool has_failed_for_good(Job job, Jobs& jobs);

/// The jobs that are listed as ended, but are about to run again. The filter's statuses do not
/// count.
std::vector<Job> jobs_awaiting_retry(JobFilter filter, Jobs& jobs);

/// The tries that came before this one, oldest first. Those that have been deleted are left out.
std::vector<Job> earlier_tries_of(const Job& job, Jobs& jobs);

}  // namespace ml_task
