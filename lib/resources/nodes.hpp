#pragma once

#include "resources/rules.hpp"
#include "resources/sizing.hpp"

// The resource rules for a queue that hands out any part of its machines, as a Slurm partition
// does.

namespace ml_task {

/// Gives every role a flexible request, made from its flavor, `request` and the profile's
/// `CoresPerCard`. If `checks` is true, it also refuses a task that the nodes could never run.
Verdict fit_to_nodes(Task task, const SizeRequest& request, bool checks, const QueueFacts& queue);

/// Returns example sizes. For each kind of node there is the whole node without cards, and each
/// number of its cards with a proportional share of its cores and memory.
Shapes shares_of(const Nodes& nodes);

}  // namespace ml_task
