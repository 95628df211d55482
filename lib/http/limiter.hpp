#pragma once

#include <chrono>
#include <deque>

#include "util/time.hpp"

namespace ml_task::http {

/// Limits the rate of a client's requests. It delays nothing until the server first throttles one.
/// Then it keeps to the rate that the server accepted in the second before, and slowly tries for
/// more. While too few requests get through to tell a rate, it backs off exponentially.
class Limiter {
 public:
  using Clock = std::chrono::steady_clock;

  /// Returns how long a request must still wait. Zero means that it may start, and counts it.
  Duration admit(Clock::time_point time);
  /// Notes a throttled reply. `retry_after` is the wait that the server asked for, or zero.
  void slow_down(Duration retry_after, Clock::time_point time);
  /// Notes a reply that was not throttled.
  void speed_up(Clock::time_point time);

 private:
  void forget_before(Clock::time_point time);

  std::deque<Clock::time_point> accepted_;  ///< the unthrottled replies of the last second
  Clock::duration interval_{};  ///< between requests; zero while the server's rate is unknown
  Clock::duration backoff_{};
  Clock::time_point next_start_;
  bool has_started_since_slowing_ = true;
};

}  // namespace ml_task::http
