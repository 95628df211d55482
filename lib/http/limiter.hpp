#pragma once

#include <chrono>
#include <deque>

#include "util/time.hpp"

namespace ml_task::http {

/// Paces all of a client's requests. It costs nothing until the server first throttles one. Then it
/// keeps to the rate that the server took in the second before, and slowly tries for more. While
/// nothing gets through, or too little to tell a rate, the gap doubles with each throttled reply.
class Limiter {
 public:
  using Clock = std::chrono::steady_clock;

  /// How long until a request may start; zero if it may now, in which case it is counted.
  Duration admit(Clock::time_point time);
  /// `retry_after` is what the server asked for, or zero.
  void slow_down(Duration retry_after, Clock::time_point time);
  void speed_up(Clock::time_point time);

 private:
  void forget_before(Clock::time_point time);

  std::deque<Clock::time_point> accepted_;  ///< in the last second
  Clock::duration pace_{};
  Clock::duration penalty_{};
  Clock::time_point next_start_;
  bool has_started_since_slowing_ = true;
};

}  // namespace ml_task::http
