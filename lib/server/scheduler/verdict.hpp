#pragma once

#include <optional>

#include "server/scheduler/job_record.hpp"

// Decides how a job ends, from how its instances have ended.

namespace ml_task::server {

/// Returns nothing while the result is open. The first instance to fail decides it. Otherwise the
/// job succeeds when every instance for which decides_success() is true has exited.
std::optional<Verdict> judge(const JobRecord& job);

/// Ends a job that has a verdict and no running instance, and schedules any retry or holding.
void end_job(JobRecord& job);

}  // namespace ml_task::server
