#pragma once

#include <optional>
#include <string>

#include "backend/backend.hpp"
#include "flows/code.hpp"
#include "resources/sizing.hpp"

namespace ml_task {

struct SubmitOptions {
  bool check = true;
  bool convert = true;
  std::string default_queue;
  SnapshotOptions code;
  SizeWish size;
};

/// What can be said of a task with no network: the back end's review, and the resource rules that
/// need no queue.
Findings check_offline(const Task& task, const Jobs& jobs, const SubmitOptions& options);

struct CheckedTask {
  Task task;  ///< sized and converted
  QueueFacts queue;
  Findings findings;
};

CheckedTask apply_resource_rules(const Task& task, QueueReading queue, const Jobs& jobs,
                                 const SubmitOptions& options);
/// Reads the task's queue, applies those, and fills in what only the queue can tell.
CheckedTask check_against_queue(const Task& task, Backend& backend, const SubmitOptions& options);

struct Preparation {
  Findings findings;
  QueueFacts queue;
  std::optional<Plan> plan;        ///< absent if the findings refuse the task
  std::optional<FrozenCode> code;  ///< what must be in the store before the plan is sent
};

/// Checks a task that has passed check_offline() against its queue, reads its code, and plans it.
/// It creates and uploads nothing.
Preparation prepare_submit(const Task& given, Backend& backend, const SubmitOptions& options);

}  // namespace ml_task
