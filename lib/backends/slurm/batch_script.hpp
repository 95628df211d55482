#pragma once

#include <string>

#include "backend/submit_key.hpp"
#include "config/profile.hpp"
#include "resources/queue_facts.hpp"

// Writes job.sh, the batch script that runs a task.

namespace ml_task::slurm {

/// Returns the script, which must be submitted from the task's folder: see task_folder.hpp. Its
/// directives end at its first empty line. It holds no secret. Every role must have a ResourceSpec.
std::string batch_script(const Task& task, const Nodes& nodes, const SlurmSite& site,
                         const SubmitKey& key);

/// Returns the file from which that script reads the private variables, or "" if there are none.
std::string secrets_file(const Task& task);

}  // namespace ml_task::slurm
