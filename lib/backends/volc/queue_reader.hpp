#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backends/volc/api.hpp"
#include "backends/volc/queue_cache.hpp"

// Finds the queue that a task would run in, and reads what the account may know about it.

namespace ml_task::volc {

/// Adds the queues whose names contain `name_part` to `queues`. Returns the failure, if any.
std::optional<Failure> list_queues(Api& api, const std::string& name_part,
                                   std::vector<QueueFacts>& queues);

/// Does what Capacity::read_queue promises. If `cache` is not null, a complete reading goes into
/// it.
QueueReading read_task_queue(Api& api, const Task& task, const std::string& default_queue,
                             Detail detail, const QueueCache* cache);

}  // namespace ml_task::volc
