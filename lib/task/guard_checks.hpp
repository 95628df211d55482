#pragma once

#include <optional>
#include <string>

#include "task/finding.hpp"
#include "task/task.hpp"

// Checks a task's `Guard` with no network. A wrong setting here could end a healthy run.

namespace ml_task {

Findings check_guard(const Task& task);

/// Returns the instance whose progress is watched, as a name such as `worker_0`. Returns nothing if
/// `Instance` names none that runs the command.
std::optional<std::string> watched_instance(const Task& task);

}  // namespace ml_task
