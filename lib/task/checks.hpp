#pragma once

#include "document/node.hpp"
#include "task/finding.hpp"
#include "task/task.hpp"

namespace ml_task {

/// What the key table cannot express, and no back end is needed for. `document` is what the task
/// was bound from.
Findings check_task(const Task& task, const Node& document);

}  // namespace ml_task
