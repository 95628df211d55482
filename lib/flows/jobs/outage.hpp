#pragma once

#include <chrono>
#include <optional>

#include "flows/events.hpp"
#include "util/clock.hpp"
#include "util/error.hpp"

namespace ml_task {

/// Tracks how long a service has not answered, for a loop that waits for it to come back.
class Outage {
 public:
  explicit Outage(Events& events) : events_(events) {}

  /// Call after each failure. It warns of the first, and returns false once the outage has lasted
  /// an hour.
  [[nodiscard]] bool tolerate(const Error& error);
  /// Call after each success.
  void end();

 private:
  Events& events_;
  std::optional<Instant> since_;
};

}  // namespace ml_task
