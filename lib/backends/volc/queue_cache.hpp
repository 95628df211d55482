#pragma once

#include "resources/queue_facts.hpp"
#include "util/cache_file.hpp"
#include "util/json_fwd.hpp"

namespace ml_task::volc {

/// Keeps what one account read of one queue, for a minute. Its file has the platform's replies as a
/// line of JSON, and then a line for the demand of each task that this machine has submitted since.
class QueueCache {
 public:
  QueueCache(const Path& folder, std::string_view subject) : file_(folder, subject) {}

  /// Returns nothing if the file is missing, damaged or too old.
  [[nodiscard]] std::optional<QueueFacts> read() const;
  /// `replies` is an array of three results: the queue, its combinations and the flavors.
  void write(const QueueFacts& facts, const Json& replies) const;
  /// Makes later reads count a new task's demand as used quota.
  void add_use(const Amounts& demand) const;

 private:
  CacheFile file_;
};

}  // namespace ml_task::volc
