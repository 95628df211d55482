#pragma once

#include "backend/jobs.hpp"
#include "flows/events.hpp"

// Stops tasks, each with its whole retry chain. CI kills a command seconds after it has asked it to
// end, so every stop goes out before anything slower is done.

namespace ml_task {

/// Stops the jobs and their retries. If the back end will not call off a retry that is due, this
/// waits for the retry to start and stops it. One that is more than ten minutes off is a failure.
Failures cancel_tasks(const Strings& ids, const StopReason& reason, Jobs& jobs, Events& events);

/// As cancel_tasks(), for jobs as they were last seen, but it reports what it did and never throws
/// Error. It leaves alone one that had ended for good, so that a task which is kept for debugging
/// stays. Returns the ids of those that may still run.
Strings cancel_unfinished(const std::vector<Job>& last_seen, Jobs& jobs, Events& events);

}  // namespace ml_task
