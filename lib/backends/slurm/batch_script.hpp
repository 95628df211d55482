#pragma once

#include <string>

#include "backend/submit_key.hpp"
#include "config/profile.hpp"
#include "resources/queue_facts.hpp"

namespace ml_task::slurm {

/// The script that runs a task, to be submitted from the task's folder: see task_folder.hpp. Its
/// directives end at its first empty line. It holds no secret. Every role must have a ResourceSpec.
std::string batch_script(const Task& task, const Nodes& nodes, const SlurmSite& site,
                         const SubmitKey& key);

/// What that script reads the private variables from; empty if there are none.
std::string secrets_file(const Task& task);

}  // namespace ml_task::slurm
