#pragma once

#include "resources/rules.hpp"
#include "resources/sizing.hpp"

// The resource rules for a queue that hands out any part of its machines, as a Slurm partition
// does.

namespace ml_task {

/// Gives every role a flexible request: from its flavor, the wish and the site's cores for each
/// card. With `checks`, it refuses what no set of machines could ever run.
Verdict fit_to_nodes(Task task, const SizeWish& wish, bool checks, const QueueFacts& queue);

/// For each kind of machine and each number of its cards, a fair share of its cores and memory.
Shapes shares_of(const Nodes& nodes);

}  // namespace ml_task
