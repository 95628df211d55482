#pragma once

#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "flows/submit.hpp"

namespace ml_task {

/// The queue with that name or id, or for an empty one `default_queue`, or the only one. Throws
/// Error if there is none.
QueueReading read_named_queue(const std::string& name_or_id, const std::string& default_queue,
                              Detail detail, Capacity& capacity);

struct Occupants {
  std::vector<Job> running;
  std::vector<Job>
      waiting;  ///< by priority and then by age, which is how the queue should take them
};

Occupants occupants_of(const QueueFacts& queue, Jobs& jobs);
/// Those of the waiting that are ahead of a task, and in its way. `task` need not exist yet.
std::vector<Job> jobs_ahead_of(const Job& task, const Occupants& occupants,
                               const QueueFacts& queue);

/// The names of the other queues, of the first few with enough free quota, in which the task would
/// pass every check and start now. One that cannot be read is left out.
Strings queues_with_room(const Task& task, const std::string& except_id,
                         const SubmitOptions& options, Backend& backend);

}  // namespace ml_task
