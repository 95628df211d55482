#pragma once

#include "util/time.hpp"

namespace ml_task {

/// The waits between attempts at something that fails for a while. Each is twice the last, plus up
/// to as much again at random, so that clients that failed together do not return together.
class Backoff {
 public:
  [[nodiscard]] bool can_retry() const { return retries_ < most_retries; }
  /// Sleeps for the next wait, or throws Interrupted.
  void wait();

 private:
  static constexpr int most_retries = 4;
  static constexpr Duration first_wait{150};

  int retries_ = 0;
};

}  // namespace ml_task
