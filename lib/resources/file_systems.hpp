#pragma once

#include "resources/queue_facts.hpp"
#include "task/finding.hpp"

// Fills in the `VepfsId` that a vePFS storage leaves out.

namespace ml_task {

/// Returns whether any of the task's vePFS storages leaves out which file system it is on.
bool lacks_file_system(const Task& task);

/// Gives each such storage the queue's file system. Warns instead unless the queue has exactly one.
Findings fill_in_file_systems(Task& task, const QueueFacts& queue);

}  // namespace ml_task
