#pragma once

#include "backends/volc/backend.hpp"
#include "task/finding.hpp"

// Finds the settings of a task that Volcengine, or the built-in server, would not apply.

namespace ml_task::volc {

/// Does what Jobs::review promises.
Findings review_task(const Task& task, const Settings& settings);

}  // namespace ml_task::volc
