#pragma once

#include <optional>

#include "server/scheduler/job_record.hpp"

// How a job ends, given how its instances have.

namespace ml_task::server {

/// The first instance to fail decides. Success takes all of those that matter.
std::optional<Verdict> judge(const JobRecord& job);

/// For a job with a verdict and no instance left. It sets the time of any retry or holding.
void end_job(JobRecord& job);

}  // namespace ml_task::server
