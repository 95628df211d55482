#pragma once

#include <optional>

#include "resources/queue_facts.hpp"
#include "task/finding.hpp"

// What a queue's figures suggest about a task's start. All of it is inference.

namespace ml_task {

/// What keeps the roles from starting now, the gravest first; none if they should start. The codes
/// are `never-fits`, `queue-paused`, `queue-over-quota`, `short-of-quota` and `no-whole-machine`.
Findings obstacles_to(const std::vector<Role>& roles, bool preemptible, const QueueFacts& queue);

/// Nothing unless every role has a price.
std::optional<double> price_per_hour(const std::vector<Role>& roles, const QueueFacts& queue);

}  // namespace ml_task
