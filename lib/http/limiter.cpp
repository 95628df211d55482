#include "http/limiter.hpp"

#include <algorithm>

namespace ml_task::http {
namespace {

constexpr Duration min_backoff{20};
constexpr Duration max_backoff{2000};
/// The server's rate is measured over this much time.
constexpr std::chrono::duration<double> window{1};
constexpr std::size_t min_replies_for_a_rate = 5;
constexpr double growth_per_window = 0.05;
/// A client that was idle may catch up with a burst, but only for this much of the idle time.
constexpr Duration max_burst{200};

}  // namespace

Duration Limiter::admit(Clock::time_point time) {
  if (time < next_start_) {
    return std::chrono::ceil<Duration>(next_start_ - time);
  }
  if (backoff_ > interval_) {
    next_start_ = time + backoff_;
  } else {
    next_start_ = std::max(next_start_, time - max_burst) + interval_;
  }
  has_started_since_slowing_ = true;
  return {};
}

void Limiter::slow_down(Duration retry_after, Clock::time_point time) {
  // Requests that were out together are throttled together, and count as one.
  if (has_started_since_slowing_) {
    backoff_ = std::clamp<Clock::duration>(backoff_ * 2, min_backoff, max_backoff);
    has_started_since_slowing_ = false;
  }
  forget_before(time - std::chrono::seconds(1));
  if (accepted_.size() < min_replies_for_a_rate) {
    interval_ = {};
  } else {
    interval_ = std::chrono::duration_cast<Clock::duration>(window / accepted_.size());
  }
  next_start_ = std::max(next_start_, time + std::max<Clock::duration>(retry_after, backoff_));
}

void Limiter::speed_up(Clock::time_point time) {
  forget_before(time - std::chrono::seconds(1));
  accepted_.push_back(time);
  const bool knows_rate = interval_ > Clock::duration();
  if (knows_rate) {
    backoff_ = {};
  } else {
    backoff_ = backoff_ * 4 / 5;
  }
  // Each reply adds its share of one window's growth.
  const double share_of_window = interval_ / window;
  interval_ -=
      std::chrono::duration_cast<Clock::duration>(interval_ * share_of_window * growth_per_window);
}

void Limiter::forget_before(Clock::time_point time) {
  while (!accepted_.empty() && accepted_.front() < time) {
    accepted_.pop_front();
  }
}

}  // namespace ml_task::http
