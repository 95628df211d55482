#pragma once

#include <chrono>

#include "util/clock.hpp"
#include "util/time.hpp"

namespace ml_task {

/// Waits between retries. The wait doubles each time, up to a limit. A random jitter of up to the
/// same length is added, so that clients that failed together do not retry together.
class Backoff {
 public:
  [[nodiscard]] int retries() const { return retries_; }
  [[nodiscard]] Instant::duration elapsed() const { return steady_now() - started_; }
  /// Sleeps until the next retry is due. Throws Interrupted.
  void wait();

 private:
  int retries_ = 0;
  Instant started_ = steady_now();
};

}  // namespace ml_task
