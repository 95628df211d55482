#pragma once

#include "backend/jobs.hpp"
#include "backends/volc/api.hpp"

namespace ml_task::volc {

/// Does what Jobs::update promises. It reads the job back, and throws Error unless that shows the
/// change.
Findings update_job(Api& api, const JobDetails& details, const JobChange& change);

}  // namespace ml_task::volc
