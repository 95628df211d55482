#pragma once

#include "resources/queue_facts.hpp"
#include "task/finding.hpp"

// Fills in what a storage leaves out about its file system.

namespace ml_task {

/// Returns whether any of the task's vePFS storages leaves out which file system it is on.
bool lacks_file_system(const Task& task);

/// Gives each such storage the queue's file system. Warns instead unless the queue has exactly one.
Findings fill_in_file_systems(Task& task, const QueueFacts& queue);

/// The platform wants both the id and the address of a NAS or an EFS. This takes a missing one from
/// another of the task's storages on the same file system, or a NAS's id from its address.
void fill_in_addresses(Task& task);

}  // namespace ml_task
