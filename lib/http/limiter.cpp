#include "http/limiter.hpp"

#include <algorithm>
#include <utility>

namespace ml_task::http {
namespace {

constexpr Duration first_gap{20};
constexpr Duration longest_gap{2000};

}  // namespace

Duration Limiter::admit(Clock::time_point time) {
  if (time < next_start_) {
    return std::chrono::ceil<Duration>(next_start_ - time);
  }
  next_start_ = time + gap_;
  has_started_since_slowing_ = true;
  return {};
}

void Limiter::slow_down(Duration retry_after, Clock::time_point time) {
  // Requests that were out together are throttled together, and count as one.
  if (std::exchange(has_started_since_slowing_, false)) {
    gap_ = std::clamp<Clock::duration>(gap_ * 2, first_gap, longest_gap);
  }
  next_start_ = std::max(next_start_, time + std::max<Clock::duration>(retry_after, gap_));
}

void Limiter::speed_up() {
  gap_ = gap_ * 4 / 5;
}

}  // namespace ml_task::http
