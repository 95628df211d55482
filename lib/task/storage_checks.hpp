#pragma once

#include "document/node.hpp"
#include "task/finding.hpp"
#include "task/task.hpp"

// The part of check_task() that is about storages and the paths that they are mounted at.

namespace ml_task {

/// `document` is the one that the task was bound from.
Findings check_task_storages(const Task& task, const Node& document);

}  // namespace ml_task
