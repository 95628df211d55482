#pragma once

#include <functional>
#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "flows/events.hpp"
#include "flows/submit/submit.hpp"

// Looking at queues: their sizes, the tasks in them, and which of them have room.

namespace ml_task {

/// Reads the queue with that name or id. If it is empty, that is `default_queue`, or else the
/// account's only queue. Warns of each fact that cannot be read, and throws Error unless exactly
/// one queue matches.
QueueFacts read_named_queue(const std::string& name_or_id, const std::string& default_queue,
                            Detail detail, Capacity& capacity, Events& events);

/// Returns the queue's offers, except those above its whole quota. Throws Error if they cannot be
/// read, and warns if the account may not use them.
Shapes usable_offers(const QueueFacts& queue, Events& events);

/// Returns the named flavors whose ids contain `text`. It uses the built-in table if `ask_platform`
/// is empty or fails. Throws Error if the platform answers and has no such flavor.
Shapes find_flavors(const std::string& text, const std::function<Shapes()>& ask_platform,
                    Events& events);

/// Everybody's tasks in one queue.
struct QueueJobs {
  std::vector<Job> running;
  /// These are in the queue's order: retries first and preemptible tasks last, and otherwise by
  /// priority and then by age.
  std::vector<Job> waiting;
};

QueueJobs jobs_in_queue(const QueueFacts& queue, Jobs& jobs);
/// Returns the waiting jobs that are ahead of `task` and hold it up. A task that fits passes one
/// that does not, unless that has a reservation and a higher priority. `task` need not exist yet.
std::vector<Job> jobs_ahead_of(const Job& task, const QueueJobs& occupants,
                               const QueueFacts& queue);
/// Does the same for a task that is about to be submitted.
std::vector<Job> jobs_ahead_of_new(const Task& task, const QueueFacts& queue, Jobs& jobs);

/// Returns the names of other queues in which the task would pass every check and start now. It
/// examines only the first few that have enough free quota, and stops at one that cannot be read.
Strings queues_with_room(const Task& task, const std::string& except_id,
                         const SubmitOptions& options, Backend& backend);

}  // namespace ml_task
