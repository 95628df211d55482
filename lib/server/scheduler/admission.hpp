#pragma once

#include "server/scheduler/job_spec.hpp"

// Checks a well-formed job against the scenario's flavors and queues.

namespace ml_task::server {

/// Fills in the roles' sizes. Throws ApiError if the scenario's platform would refuse the job. With
/// `accepts_any_queue`, a job for an unknown queue is accepted, whatever sizes it asks for.
void admit_to_scenario(JobSpec& spec, const Scenario& scenario, bool accepts_any_queue);

/// Throws ApiError if the job needs more than its queue's whole quota.
void require_within_quota(const JobSpec& spec, const Scenario& scenario);

/// Returns the job that stands for one of the scenario's `Tasks`.
JobSpec spec_of(const EarlierTask& task, const Scenario& scenario);

}  // namespace ml_task::server
