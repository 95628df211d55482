#pragma once

#include "backends/volc/backend.hpp"
#include "task/finding.hpp"

namespace ml_task::volc {

/// See Jobs::review.
Findings review_task(const Task& task, const Settings& settings);

}  // namespace ml_task::volc
