#pragma once

#include "resources/queue_facts.hpp"
#include "task/finding.hpp"

namespace ml_task {

/// Whether any of the task's vePFS storages leaves out which file system it is on.
bool lacks_file_system(const Task& task);

/// Gives each of those the queue's only file system, or warns that it cannot.
Findings fill_in_file_systems(Task& task, const QueueFacts& queue);

}  // namespace ml_task
