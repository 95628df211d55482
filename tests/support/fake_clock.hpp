#pragma once

#include "util/clock.hpp"

namespace ml_task::test {

/// While one lives, time moves only when the test advances it or the code sleeps. A sleep returns
/// at once, so a test of an hour's wait takes milliseconds.
class FakeClock final : public Clock {
 public:
  FakeClock() { use_clock(this); }
  FakeClock(const FakeClock&) = delete;
  FakeClock& operator=(const FakeClock&) = delete;
  ~FakeClock() override { use_clock(nullptr); }

  void advance(Duration duration) { elapsed_ += duration; }
  [[nodiscard]] Duration elapsed() const { return elapsed_; }

  Time now() override { return start + elapsed_; }
  Instant steady_now() override { return Instant(elapsed_); }
  void sleep(Duration duration) override { advance(duration); }

  /// 2026-01-01T00:00:00Z
  static constexpr Time start{std::chrono::sys_days(std::chrono::year(2026) / 1 / 1)};

 private:
  Duration elapsed_{};
};

}  // namespace ml_task::test
