#pragma once

#include <chrono>

#include "util/clock.hpp"
#include "util/time.hpp"

namespace ml_task {

/// The waits between attempts at something that fails for a while. Each is twice the last, up to a
/// limit, plus up to as much again at random, so that clients that failed together do not return
/// together.
class Backoff {
 public:
  [[nodiscard]] int retries() const { return retries_; }
  [[nodiscard]] Instant::duration elapsed() const { return steady_now() - started_; }
  /// Sleeps for the next wait, or throws Interrupted.
  void wait();

 private:
  int retries_ = 0;
  Instant started_ = steady_now();
};

}  // namespace ml_task
