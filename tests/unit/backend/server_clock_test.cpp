#include "backend/server_clock.hpp"

#include <doctest/doctest.h>

#include <random>

#include "backend/logs.hpp"

namespace ml_task {
namespace {

using namespace std::chrono_literals;

/// A request that takes 40 ms, to a server whose clock is `offset` ahead.
ClockReading reading_at(Time sent, Duration offset) {
  return {std::chrono::floor<std::chrono::seconds>(sent + 20ms + offset), sent, sent + 40ms};
}

}  // namespace

TEST_CASE("the server's clock is known within a second after one reply and better after more") {
  std::mt19937 random(5);
  for (const Duration offset :
       std::to_array<Duration>({0s, 700ms, -700ms, 15s, -15s, 120s, -14min})) {
    CAPTURE(offset.count());
    ClockOffset clock;
    Time time = from_unix_ms(1'800'000'000'123);
    clock.add(reading_at(time, offset));
    CHECK(std::chrono::abs(clock.estimate() - offset).count() <= 1040);
    for (int replies = 0; replies < 100; ++replies) {
      time += Duration(random() % 2000);
      clock.add(reading_at(time, offset));
    }
    CHECK(std::chrono::abs(clock.estimate() - offset).count() <= (offset == 0s ? 0 : 100));
  }
}

TEST_CASE("a clock that is set while a command runs is noticed at the next reply") {
  ClockOffset clock;
  const Time time = from_unix_ms(1'800'000'000'000);
  CHECK(clock.estimate().count() == 0);
  clock.add(reading_at(time, 120s));
  clock.add(reading_at(time + 125s, 0s));
  CHECK(clock.estimate().count() == 0);
}

TEST_CASE("the wait for a log's last lines is never longer than the lag") {
  const auto wait_after = [](std::optional<Time> end, Duration lag) {
    return time_until_log_is_whole({.finished = end}, lag).count();
  };
  CHECK(wait_after(server_now() + 1h, 10s) == 10'000);
  CHECK(wait_after(std::nullopt, 10s) == 10'000);
  CHECK(wait_after(server_now() - 1h, 10s) == 0);
  CHECK(wait_after(server_now(), 0s) == 0);
  CHECK(wait_after(server_now() - 10min, 1h) == doctest::Approx(3'000'000).epsilon(0.02));
}

}  // namespace ml_task
