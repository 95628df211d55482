#pragma once

#include "task/finding.hpp"
#include "task/task.hpp"

namespace ml_task {

/// Warnings about a valid task that will probably waste its GPUs or leak a secret.
Findings find_pitfalls(const Task& task);

}  // namespace ml_task
