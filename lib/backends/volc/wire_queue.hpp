#pragma once

#include "resources/queue_facts.hpp"
#include "util/json.hpp"

namespace ml_task::volc {

/// From a queue as `GetResourceQueue` and `ListResourceQueues` give it; all but its id.
void read_queue_fields(JsonView wire, QueueFacts& facts);

/// From a listing of combinations or of named flavors.
Shapes shapes_from_wire(JsonView listing);

}  // namespace ml_task::volc
