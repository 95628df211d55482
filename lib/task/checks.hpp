#pragma once

#include "document/node.hpp"
#include "task/finding.hpp"
#include "task/task.hpp"

// The rules of a task that the key table cannot express, and that hold on every back end.

namespace ml_task {

/// Returns the rules that the task breaks. `document` is the one that the task was bound from.
Findings check_task(const Task& task, const Node& document);

/// Returns the first character that the platform's console would refuse in a name.
std::optional<std::string> odd_name_character(std::string_view name);

}  // namespace ml_task
