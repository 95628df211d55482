#pragma once

#include "backend/jobs.hpp"
#include "flows/events.hpp"

// Stops tasks, each with its whole retry chain. CI kills a command seconds after it has asked it to
// end, so every stop goes out before anything slower is done.

namespace ml_task {

/// Returns the jobs that match the filter. With `includes_awaited_retries` it adds those that have
/// failed and are about to be retried, whatever statuses the filter names.
std::vector<Job> cancellable_jobs(const JobFilter& filter, bool includes_awaited_retries,
                                  Jobs& jobs);

/// Stops the jobs and their retries. If the back end will not call off a retry that is due, this
/// waits for the retry to start and stops it. It reports a failure for a retry that is more than
/// ten minutes away.
Failures cancel_tasks(const Strings& ids, const StopReason& reason, Jobs& jobs, Events& events);

/// Cancels the tasks of a wait that is ending early. It reports what it did, and never throws
/// Error. It leaves alone a task that had ended for good, so that a task which is kept for
/// debugging stays. Returns the ids of those that may still run.
Strings cancel_unfinished(const std::vector<Job>& last_seen, Jobs& jobs, Events& events);

}  // namespace ml_task
