#pragma once

#include <map>
#include <memory>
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
  bool may_use_cache = false;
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
  std::optional<Plan> plan;                ///< absent if the findings refuse the task
  std::shared_ptr<const FrozenCode> code;  ///< what must be in the store before the plan is sent
};

/// Checks tasks that have passed check_offline() against their queues, reads their code, and plans
/// them. It reads each queue and each folder of code once, and creates and uploads nothing.
class Preparer {
 public:
  Preparer(Backend& backend, SubmitOptions options)
      : backend_(backend), options_(std::move(options)) {}

  Preparation prepare(const Task& given, const std::string& key);

 private:
  QueueReading& queue_of(const Task& task);
  CheckedTask check(const Task& task);
  /// For a task that is to be sized, but has no queue with sizes.
  std::optional<CheckedTask> check_in_any_queue(Task task);
  /// Returns where the code is, or will be.
  std::string prepare_code(const Task& task, Preparation& preparation);

  Backend& backend_;
  SubmitOptions options_;
  std::map<std::string, QueueReading> queues_;
  std::map<std::string, std::shared_ptr<const FrozenCode>>
      code_;  ///< null for stored code that was found
};

/// For one task, with a random key.
Preparation prepare_submit(const Task& given, Backend& backend, const SubmitOptions& options);

}  // namespace ml_task
