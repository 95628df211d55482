#pragma once

#include <vector>

#include "server/scheduler/job_record.hpp"
#include "util/json_fwd.hpp"

// Writes jobs as the platform's replies show them.

namespace ml_task::server {

/// Returns an item of ListJobs. Of the request's blocks, it has only `ResourceConfig`.
Json job_summary(const JobRecord& job);
/// Returns the result of GetJob, with secrets masked.
Json job_details(const JobRecord& job);
/// Returns the items of ListJobInstances.
std::vector<Json> instance_views(const JobRecord& job);

}  // namespace ml_task::server
