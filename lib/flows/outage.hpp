#pragma once

#include <chrono>
#include <optional>

#include "flows/events.hpp"
#include "util/clock.hpp"
#include "util/error.hpp"

namespace ml_task {

/// Keeps count of a service that does not answer, for a loop that waits it out.
class Outage {
 public:
  explicit Outage(Events& events) : events_(events) {}

  /// Warns at the first failure. False once it has lasted an hour.
  [[nodiscard]] bool bear(const Error& error);
  /// Call after each success.
  void end();

 private:
  Events& events_;
  std::optional<Instant> since_;
};

}  // namespace ml_task
