#include "http/limiter.hpp"

#include <doctest/doctest.h>

namespace ml_task::test {

TEST_CASE("the limiter settles near a server's limit and is seldom throttled") {
  constexpr int seconds = 60;
  for (const int limit : {10, 50, 400}) {
    http::Limiter limiter;
    int accepted = 0;
    int throttled = 0;
    for (int ms = 0, in_second = 0; ms < seconds * 1000; ++ms) {
      const http::Limiter::Clock::time_point time{Duration(ms) + std::chrono::hours(1)};
      in_second = ms % 1000 == 0 ? 0 : in_second;
      if (limiter.admit(time) == Duration()) {
        const bool is_accepted = ++in_second <= limit;
        ++(is_accepted ? accepted : throttled);
        is_accepted ? limiter.speed_up(time) : limiter.slow_down({}, time);
      }
    }
    INFO(limit);
    CHECK(accepted > limit * seconds * 9 / 10);
    CHECK(throttled < accepted / 5);
  }
}

TEST_CASE("http: the limiter backs off once for requests that were throttled together") {
  http::Limiter limiter;
  http::Limiter::Clock::time_point time{std::chrono::hours(1)};
  for (int i = 0; i < 100; ++i) {
    REQUIRE(limiter.admit(time) == Duration());
  }
  for (const int wait_ms : {20, 40, 80, 160, 320, 640, 1280, 2000, 2000}) {
    limiter.slow_down({}, time);
    limiter.slow_down({}, time);
    CHECK(limiter.admit(time).count() == wait_ms);
    time += Duration(wait_ms);
    CHECK(limiter.admit(time) == Duration());
  }
  limiter.slow_down(std::chrono::seconds(30), time);
  CHECK(limiter.admit(time).count() == 30'000);
}

}  // namespace ml_task::test
