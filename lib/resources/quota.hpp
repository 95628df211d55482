#pragma once

#include "resources/queue_facts.hpp"
#include "task/finding.hpp"

namespace ml_task {

/// Adds up roles × replicas. Above the whole quota the task could never start, which is an error;
/// above what is free it will wait, which is a note. A role whose size is unknown counts as
/// nothing.
Findings check_quota(const Task& task, const QueueFacts& queue, const Quota& quota);

}  // namespace ml_task
