#pragma once

#include <chrono>

#include "util/time.hpp"

// now(), steady_now() and pause_for() get their time from a Clock, so that a test can control it.

namespace ml_task {

/// A moment on a clock that is never set back. Use it to measure how long something has lasted.
using Instant = std::chrono::steady_clock::time_point;

class Clock {
 public:
  virtual ~Clock() = default;

  virtual Time now() = 0;
  virtual Instant steady_now() = 0;
  /// May return early if a signal arrives.
  virtual void sleep(Duration duration) = 0;
};

/// Returns the machine's clock, unless use_clock() has replaced it.
Clock& current_clock();
/// Replaces the clock; null restores the machine's. Call it only while no other thread runs.
void use_clock(Clock* clock);

inline Instant steady_now() {
  return current_clock().steady_now();
}

}  // namespace ml_task
