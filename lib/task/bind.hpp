#pragma once

#include "document/node.hpp"
#include "task/task.hpp"

namespace ml_task {

/// The task in a document that conform() has tidied or to_document() has written. It never fails:
/// what is absent or was rejected takes its default.
Task bind_task(const Node& document);

}  // namespace ml_task
