#pragma once

#include "resources/queue_facts.hpp"
#include "task/finding.hpp"

namespace ml_task {

/// Roles × replicas. A role whose size is unknown counts as nothing.
Amounts demand_of(const std::vector<Role>& roles, const QueueFacts& queue);
/// One phrase for each resource of which there is too little. `held` says how the rest is held.
Strings shortfalls(const Amounts& demand, const Amounts& total, const Amounts& used,
                   std::string_view held);
/// Whether one instance of that size could ever run under the quota.
bool is_within(const Shape& shape, const Amounts& quota);

/// Adds up roles × replicas. Above the whole quota the task could never start, which is an error;
/// above what is free it will wait, which is a note.
Findings check_quota(const Task& task, const QueueFacts& queue, const Quota& quota);

}  // namespace ml_task
