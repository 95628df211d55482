#pragma once

#include <string>

#include "backend/submit_key.hpp"
#include "task/launch_variables.hpp"

// Writes the platform's launch variables as lines of bash, for a job whose nodes are not yet known.

namespace ml_task::slurm {

/// Returns a Launch with placeholders for what is known only once the job runs, such as its hosts.
Launch launch_of(const Task& task, const SubmitKey& key);

/// Returns text from that launch as one shell word. Its placeholders become the script's variables
/// `host` (an array), `job`, `command`, `interface`, `task_dir` and `USER`.
std::string to_shell_word(const std::string& text);

/// Returns the lines that export the variables of the instance whose name is in `$1`.
std::string export_launch_variables(const Launch& launch);

}  // namespace ml_task::slurm
