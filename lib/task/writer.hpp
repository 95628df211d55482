#pragma once

#include "document/node.hpp"
#include "task/task.hpp"

// Turns a Task into a document.

namespace ml_task {

/// Returns the task under the task file's keys, so that bind_task() gives the same task back. The
/// keys that every vendor export has are always there, and the others only when they are set.
/// Secrets are written as they are: see without_secrets().
Node to_document(const Task& task);

/// Returns only the keys whose values differ from an empty task's. Keys that later versions add do
/// not change the result, so it is safe to store and to hash.
Node to_sparse_document(const Task& task);

/// Returns the `ResourceSpec` block alone.
Node to_document(const ResourceSpec& spec);

}  // namespace ml_task
