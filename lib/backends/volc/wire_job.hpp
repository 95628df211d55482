#pragma once

#include "backend/jobs.hpp"
#include "util/json.hpp"

// What the platform says about jobs and their instances.

namespace ml_task::volc {

/// From GetJob, or an item of ListJobs.
Job job_from_wire(JsonView wire);
Instance instance_from_wire(JsonView wire, const std::string& job_id);

/// The platform's states in which jobs with those statuses are, in the order of a job's life.
Strings wire_states(const std::vector<Status>& statuses);

/// Every state that we know.
Strings known_wire_states();

/// From GetJob: when the job's retry is due, if it has ended in a way that calls for one, and that
/// has not started or been called off.
std::optional<Time> retry_time(JsonView wire);

/// What StopJob is told. It is a stored format, which job_from_wire() reads back.
std::string stop_reason_text(const StopReason& reason);

}  // namespace ml_task::volc
