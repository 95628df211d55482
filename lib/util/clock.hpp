#pragma once

#include <chrono>

#include "util/time.hpp"

// Where now(), steady_now() and pause_for() get their time, so that a test can control it.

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
/// Null brings back the machine's clock. No other thread may be running.
void use_clock(Clock* clock);

inline Instant steady_now() {
  return current_clock().steady_now();
}

}  // namespace ml_task
