#pragma once

#include "config/profile.hpp"
#include "task/finding.hpp"
#include "task/task.hpp"

namespace ml_task::slurm {

/// See Jobs::review. A key that the batch script does not carry is named, whichever it is.
Findings review_task(const Task& task, const SlurmSite& site);

}  // namespace ml_task::slurm
