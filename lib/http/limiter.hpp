#pragma once

#include <chrono>

#include "util/time.hpp"

namespace ml_task::http {

/// Paces all of a client's requests. It costs nothing until the server first throttles one. Then
/// the gap between requests doubles with each such reply, and shrinks again with each good one.
class Limiter {
 public:
  using Clock = std::chrono::steady_clock;

  /// How long until a request may start; zero if it may now, in which case it is counted.
  Duration admit(Clock::time_point time);
  /// `retry_after` is what the server asked for, or zero.
  void slow_down(Duration retry_after, Clock::time_point time);
  void speed_up();

 private:
  Clock::duration gap_{};
  Clock::time_point next_start_;
  bool has_started_since_slowing_ = true;
};

}  // namespace ml_task::http
