#pragma once

#include "task/finding.hpp"
#include "task/task.hpp"

namespace ml_task {

/// Warnings about a valid task that will probably waste its GPUs or leak a secret.
Findings find_pitfalls(const Task& task);

/// Going by its name and its value.
bool looks_secret(const EnvVar& variable);

}  // namespace ml_task
