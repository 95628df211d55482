#pragma once

#include "document/node.hpp"
#include "task/task.hpp"

// Turns a document into a Task.

namespace ml_task {

/// Returns the task in a document that conform() has checked or to_document() has written. It never
/// fails: a value that is absent or was rejected takes its default.
Task bind_task(const Node& document);

}  // namespace ml_task
