#pragma once

#include <optional>
#include <string>

#include "backend/jobs.hpp"
#include "flows/events.hpp"

// The platform retries a task as a new job. To us the whole chain is one task.

namespace ml_task {

/// The newer job that stands for one that has ended: its latest retry, or what it was a copy of.
std::optional<Job> successor_of(const Job& job, Jobs& jobs);

/// Whether the chain has ended without success, and no retry is to come.
bool has_failed_for_good(Job job, Jobs& jobs);

/// Stops the job and its retries. If the back end will not call off a retry that is due, this waits
/// for that to start and stops it; if it is more than ten minutes off, it throws Error.
void cancel_chain(const std::string& id, Jobs& jobs, Events& events);

}  // namespace ml_task
