#pragma once

#include <optional>
#include <set>
#include <string>

#include "flows/submit/prepare.hpp"
#include "task/setting_changes.hpp"
#include "task/task_file.hpp"

// What checking many tasks before any is submitted finds out.

namespace ml_task::batch {

/// Each amount is the sum over the tasks.
struct Survey {
  double gpus = 0;
  std::optional<double> hourly_cost = 0;    ///< nothing if a price is unknown
  std::optional<double> max_gpu_hours = 0;  ///< nothing if a task has no deadline
  std::optional<double> max_cost = 0;       ///< nothing in either of those cases
  bool are_sizes_known = true;

  /// Adds one task, and returns its GPUs.
  double add(const Task& task, const QueueFacts& queue, const Jobs& jobs);
  void add(const Survey& other);
  /// Throws Error unless the tasks' GPUs can be counted. `limit` names what needs that.
  void require_sizes_for(const std::string& limit) const;
};

/// Lets each kind of problem through once, however many tasks have it.
class ProblemFilter {
 public:
  /// Returns the file's problems that it has not returned before.
  Diagnostics new_problems(const TaskFile& file);

 private:
  struct ProblemKind {
    Severity severity = Severity::Error;
    std::string code;
    std::string file;
    std::size_t offset = 0;
    std::string message;

    auto operator<=>(const ProblemKind&) const = default;
  };

  std::set<ProblemKind> shown_;
};

struct Likeness {
  std::size_t alternative = 0;
  std::vector<SettingChange> changes;
};

/// Returns the choice among the file's task and its alternatives that differs least from a task
/// that was submitted. Returns nothing if none could be submitted now.
std::optional<Likeness> find_closest_choice(const Task& submitted, const TaskFile& file,
                                            Preparer& preparer);

}  // namespace ml_task::batch
