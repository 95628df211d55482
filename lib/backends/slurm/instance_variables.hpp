#pragma once

#include <string>

#include "backend/submit_key.hpp"
#include "task/launch_variables.hpp"

// The platform's launch variables as lines of bash, for a job whose nodes are not yet known.

namespace ml_task::slurm {

/// Its hosts and the like are stand-ins, which expand() turns into the script's own variables.
Launch launch_of(const Task& task, const SubmitKey& key);

/// Text from that launch as one word. It reads the array `host`, and `job`, `interface` and
/// `task_dir`.
std::string expand(const std::string& text);

/// The exports for the instance whose name is `$1`.
std::string export_launch_variables(const Launch& launch);

}  // namespace ml_task::slurm
