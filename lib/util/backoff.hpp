#pragma once

#include <chrono>

#include "util/time.hpp"

namespace ml_task {

/// The waits between attempts at something that fails for a while. Each is twice the last, up to a
/// limit, plus up to as much again at random, so that clients that failed together do not return
/// together.
class Backoff {
 public:
  [[nodiscard]] int retries() const { return retries_; }
  [[nodiscard]] std::chrono::steady_clock::duration elapsed() const {
    return std::chrono::steady_clock::now() - started_;
  }
  /// Sleeps for the next wait, or throws Interrupted.
  void wait();

 private:
  int retries_ = 0;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
};

}  // namespace ml_task
