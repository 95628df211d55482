#pragma once

#include "config/profile.hpp"
#include "task/finding.hpp"
#include "task/task.hpp"

// Finds the settings of a task that Slurm would not apply.

namespace ml_task::slurm {

/// Does what Jobs::review promises. It works from a list of the keys that are carried, so a new
/// key draws a warning until it is added there.
Findings review_task(const Task& task, const SlurmSite& site);

}  // namespace ml_task::slurm
