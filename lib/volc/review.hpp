#pragma once

#include "task/finding.hpp"
#include "volc/backend.hpp"

namespace ml_task::volc {

/// See Jobs::review.
Findings review_task(const Task& task, const Settings& settings);

}  // namespace ml_task::volc
