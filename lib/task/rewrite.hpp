#pragma once

#include <vector>

#include "task/task_file.hpp"

namespace ml_task {

/// The edits that give the file's roles the resources of `wanted`'s, and touch no other line. They
/// keep the file's quoting, indentation and line ends. Throws Error if no such edits give that
/// task, as when an anchor ties roles together that are to differ.
std::vector<Edit> edits_for_resources(const TaskFile& file, const Task& wanted);

}  // namespace ml_task
