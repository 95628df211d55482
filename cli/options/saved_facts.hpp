#pragma once

#include <vector>

#include "cli/app/arguments.hpp"
#include "resources/queue_facts.hpp"

namespace ml_task::cli {

/// The queues of `--queue-facts`, which stand in for the platform.
class SavedFacts {
 public:
  static Option option();

  explicit SavedFacts(const Arguments& arguments);

  [[nodiscard]] bool is_given() const { return !queues_.empty(); }
  /// Throws Error, of the kind NotFound, if no file is about the task's queue.
  [[nodiscard]] const QueueFacts& for_task(const Task& task,
                                           const std::string& default_queue) const;

 private:
  std::vector<QueueFacts> queues_;
};

}  // namespace ml_task::cli
