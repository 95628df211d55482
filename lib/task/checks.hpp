#pragma once

#include "document/node.hpp"
#include "task/finding.hpp"
#include "task/task.hpp"

namespace ml_task {

/// What the key table cannot express, and no back end is needed for. `document` is what the task
/// was bound from.
Findings check_task(const Task& task, const Node& document);

/// The first character that the console would not take in a name.
std::optional<std::string> odd_name_character(std::string_view name);

}  // namespace ml_task
