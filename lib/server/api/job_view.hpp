#pragma once

#include <vector>

#include "server/scheduler/job_record.hpp"
#include "util/json_fwd.hpp"

// Jobs as the platform's replies show them.

namespace ml_task::server {

/// An item of ListJobs, which has none of the request's blocks but its resources.
Json job_summary(const JobRecord& job);
/// The result of GetJob, with secrets masked.
Json job_details(const JobRecord& job);
/// The items of ListJobInstances.
std::vector<Json> instance_views(const JobRecord& job);

}  // namespace ml_task::server
