#pragma once

#include "document/node.hpp"
#include "task/task.hpp"

namespace ml_task {

/// The task under the task file's keys; bind_task() gives the same task back. The keys that every
/// vendor export has are always there, and the others only when set. Secrets are written as they
/// are: see without_secrets().
Node to_document(const Task& task);

/// As to_document(), but only what differs from an empty task. Keys that later versions add do
/// not change it, so it is fit to store and to hash.
Node to_sparse_document(const Task& task);

/// The `ResourceSpec` block alone.
Node to_document(const ResourceSpec& spec);

}  // namespace ml_task
