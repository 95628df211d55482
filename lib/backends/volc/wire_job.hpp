#pragma once

#include "backend/jobs.hpp"
#include "util/json.hpp"

// Reads what the platform says about jobs and their instances.

namespace ml_task::volc {

/// Reads a result of GetJob, or an item of ListJobs.
Job job_from_wire(JsonView wire);
/// Reads an item of ListJobInstances.
Instance instance_from_wire(JsonView wire, const std::string& job_id);

/// Returns the platform's names for those statuses, in the order of a job's life.
Strings wire_states(const std::vector<Status>& statuses);

/// Returns the platform's names for every status that we know.
Strings known_wire_states();

/// Returns when the retry of a job from GetJob is due. Returns nothing if its end calls for no
/// retry, or if the retry has started or been called off.
std::optional<Time> retry_time(JsonView wire);

/// Returns the `Reason` for StopJob. It is a stored format, which job_from_wire() reads back.
std::string stop_reason_text(const StopReason& reason);

}  // namespace ml_task::volc
