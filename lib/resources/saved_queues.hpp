#pragma once

#include <string>
#include <vector>

#include "resources/queue_facts.hpp"

namespace ml_task {

/// The queues that were read from `--queue-facts` files, which stand in for the platform.
class SavedQueues {
 public:
  SavedQueues() = default;
  explicit SavedQueues(std::vector<QueueFacts> queues) : queues_(std::move(queues)) {}

  [[nodiscard]] bool is_empty() const { return queues_.empty(); }
  /// Returns the task's queue. Throws Error, of the kind NotFound, if no file is about it.
  [[nodiscard]] const QueueFacts& for_task(const Task& task,
                                           const std::string& default_queue) const;

 private:
  std::vector<QueueFacts> queues_;
};

}  // namespace ml_task
