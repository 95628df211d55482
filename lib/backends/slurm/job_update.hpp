#pragma once

#include "backend/jobs.hpp"
#include "backends/slurm/login_node.hpp"

namespace ml_task::slurm {

/// Does what Jobs::update promises. The new values go into the `state` of the task's folder.
Findings update_job(LoginNode& login, const JobDetails& details, const JobChange& change);

}  // namespace ml_task::slurm
