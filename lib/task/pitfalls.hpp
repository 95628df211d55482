#pragma once

#include "task/finding.hpp"
#include "task/task.hpp"

// Warnings about a valid task that will probably waste its GPUs or leak a secret.

namespace ml_task {

Findings find_pitfalls(const Task& task);

/// Returns whether the variable's name or value suggests that it is a password or a token.
bool looks_secret(const EnvVar& variable);

}  // namespace ml_task
