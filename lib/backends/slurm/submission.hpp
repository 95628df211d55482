#pragma once

#include <optional>
#include <vector>

#include "backend/jobs.hpp"
#include "backends/slurm/login_node.hpp"

namespace ml_task::slurm {

/// See Jobs::send. A plan whose key has a job already gets that job.
SendOutcome submit_one(const Plan& plan, LoginNode& login);

/// Why the plans cannot be one job array; nothing if they can.
std::optional<std::string> why_no_array(const std::vector<Plan>& plans, LoginNode& login);
std::vector<SendOutcome> submit_array(const std::vector<Plan>& plans,
                                      std::optional<std::size_t> max_running, LoginNode& login);

/// Bash that links the jobs whose ids sbatch never got to tell, going by their scripts' paths.
std::string adopt_lost_jobs(const std::string& folder_prefix);

}  // namespace ml_task::slurm
