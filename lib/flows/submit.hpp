#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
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

CheckedTask apply_resource_rules(const Task& task, QueueReading queue, const Abilities& abilities,
                                 const SubmitOptions& options);
/// Reads the task's queue, applies those, and fills in what only the queue can tell.
CheckedTask check_against_queue(const Task& task, Backend& backend, const SubmitOptions& options);

/// The task as earlier rules for choosing its code's files made it: see earlier_code.hpp.
struct EarlierTask {
  std::string task_hash;
  std::string difference;  ///< completes "its code …"
};

struct Preparation {
  Findings findings;
  QueueFacts queue;
  std::optional<Plan> plan;                ///< absent if the findings refuse the task
  std::shared_ptr<const FrozenCode> code;  ///< what must be in the store before the plan is sent
  /// Reads the code again, so it is for when the plan's hash has not matched a job's. It gives
  /// nothing if the earlier rules make no difference. The back end must still exist.
  std::function<std::optional<EarlierTask>()> earlier_task = [] { return std::nullopt; };
};

/// Checks tasks that have passed check_offline() against their queues, reads their code, and plans
/// them. It reads each queue and each folder of code once, and creates and uploads nothing.
class Preparer {
 public:
  Preparer(Backend& backend, SubmitOptions options)
      : backend_(backend), options_(std::move(options)) {}

  Preparation prepare(const Task& given, const std::string& key);
  /// From now on, each folder that has been read stands for the archive that the earlier rules
  /// make of it, if the store has that. Returns false if some folder had no such archive there.
  bool use_earlier_code();

 private:
  struct LocalCode {
    SnapshotOptions options;
    std::shared_ptr<const FrozenCode> frozen;
    std::string earlier_location;  ///< if not empty, tasks get this instead
  };

  QueueReading& queue_of(const Task& task);
  CheckedTask check(const Task& task);
  /// For a task that is to be sized, but has no queue with sizes.
  std::optional<CheckedTask> check_in_any_queue(Task task);
  /// Returns where the code is, or will be.
  std::string prepare_code(const Task& task, Preparation& preparation);
  const LocalCode& read_code(const Task& task);
  Findings check_stored_code(const Task& task);

  Backend& backend_;
  SubmitOptions options_;
  std::map<std::string, QueueReading> queues_;
  std::map<std::string, LocalCode> local_code_;  ///< by `UserCodePath`
  std::set<std::string> stored_code_;            ///< the locations that were found
};

/// For one task, with a random key.
Preparation prepare_submit(const Task& given, Backend& backend, const SubmitOptions& options);

}  // namespace ml_task
