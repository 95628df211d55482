#pragma once

#include <functional>
#include <string>

#include "resources/queue_facts.hpp"
#include "task/finding.hpp"

// The part of a back end that knows its queues and flavors.

namespace ml_task {

/// How much to find out about a queue. Each includes those before it.
enum class Detail : std::uint8_t {
  Identity,   ///< what a request needs: id and zones
  Resources,  ///< quota, offers and flavors
  Allowlist,
};

struct QueueReading {
  QueueFacts facts;
  Findings findings;  ///< what could not be found out, and what follows from that
  bool is_cached = false;
  /// If set, it adds a new task's demand to the cached figure for the quota in use.
  std::function<void(const Amounts&)> add_use;
};

class Capacity {
 public:
  virtual ~Capacity() = default;

  /// Reads the queue that the task would run in: its own, else `default_queue` (a name or an id),
  /// else the back end's choice. Throws Error if there is no such queue. A fact that the account
  /// may not read is left empty.
  virtual QueueReading read_queue(const Task& task, const std::string& default_queue,
                                  Detail detail) = 0;
  /// Does the same through a cache, so the answer may be from a moment ago. Before refusing a task
  /// or saying that it will wait, ask again with `refreshes`.
  virtual QueueReading read_cached_queue(const Task& task, const std::string& default_queue,
                                         Detail detail, bool /*refreshes*/) {
    return read_queue(task, default_queue, detail);
  }
  /// Returns every queue that the account sees, with its quota but not its sizes.
  virtual std::vector<QueueFacts> queues() = 0;
  virtual Shapes flavors() = 0;
};

}  // namespace ml_task
