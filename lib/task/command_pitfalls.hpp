#pragma once

#include "task/finding.hpp"
#include "task/task.hpp"

// The warnings that come from parsing the task's command as bash would.

namespace ml_task {

/// Warns of a crash that the command would report as success, and of a `${name}` that nothing sets.
Findings find_command_pitfalls(const Task& task);

}  // namespace ml_task
