#include "http/limiter.hpp"

#include <algorithm>
#include <utility>

namespace ml_task::http {
namespace {

constexpr Duration first_gap{20};
constexpr Duration longest_gap{2000};
constexpr std::chrono::duration<double> window{1};
constexpr std::size_t fewest_for_a_rate = 5;
constexpr double growth_per_window = 0.05;
/// Time that went unused is made up for, up to this much.
constexpr Duration longest_credit{200};

}  // namespace

Duration Limiter::admit(Clock::time_point time) {
  if (time < next_start_) {
    return std::chrono::ceil<Duration>(next_start_ - time);
  }
  next_start_ =
      penalty_ > pace_ ? time + penalty_ : std::max(next_start_, time - longest_credit) + pace_;
  has_started_since_slowing_ = true;
  return {};
}

void Limiter::slow_down(Duration retry_after, Clock::time_point time) {
  // Requests that were out together are throttled together, and count as one.
  if (std::exchange(has_started_since_slowing_, false)) {
    penalty_ = std::clamp<Clock::duration>(penalty_ * 2, first_gap, longest_gap);
  }
  forget_before(time - std::chrono::seconds(1));
  pace_ = accepted_.size() < fewest_for_a_rate
              ? Clock::duration()
              : std::chrono::duration_cast<Clock::duration>(window / accepted_.size());
  next_start_ = std::max(next_start_, time + std::max<Clock::duration>(retry_after, penalty_));
}

void Limiter::speed_up(Clock::time_point time) {
  forget_before(time - std::chrono::seconds(1));
  accepted_.push_back(time);
  penalty_ = pace_ > Clock::duration() ? Clock::duration() : penalty_ * 4 / 5;
  pace_ -=
      std::chrono::duration_cast<Clock::duration>(pace_ * (pace_ / window) * growth_per_window);
}

void Limiter::forget_before(Clock::time_point time) {
  while (!accepted_.empty() && accepted_.front() < time) {
    accepted_.pop_front();
  }
}

}  // namespace ml_task::http
