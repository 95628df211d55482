#pragma once

#include "resources/queue_facts.hpp"
#include "util/json.hpp"

// Reads what the platform says about queues, and about the sizes of instances.

namespace ml_task::volc {

/// Fills in all but the id, from a result of GetResourceQueue or an item of ListResourceQueues.
void read_queue_fields(JsonView wire, QueueFacts& facts);

/// Reads a result of ListResourceClaimOptions or of ListInstanceTypes.
Shapes shapes_from_wire(JsonView listing);

}  // namespace ml_task::volc
