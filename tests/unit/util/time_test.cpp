// Durations and times, backoff, and time limits.

#include "util/time.hpp"

#include <doctest/doctest.h>

#include <set>
#include <vector>

#include "tests/support/fake_clock.hpp"
#include "util/backoff.hpp"
#include "util/interrupt.hpp"

namespace ml_task::test {

using namespace std::chrono_literals;

TEST_CASE("util: a duration is read in each unit") {
  struct Row {
    std::string text;
    std::optional<Duration> duration;
  };
  for (const Row& row : std::vector<Row>{
           {"250ms", 250ms},
           {"0.25", 250ms},
           {".5s", 500ms},
           {"5m", 5min},
           {"5 min", 5min},
           {"2d", 48h},
           {"1d 2h 3m 4s", 26h + 3min + 4s},
           {"5 minutes", {}},
           {"1:30", {}},
           {"1h-5m", {}},
           {"99999999999d", {}},
       }) {
    INFO(row.text);
    CHECK(parse_duration(row.text) == row.duration);
  }
}

TEST_CASE("util: a duration is shown in its two largest units and rounded down") {
  CHECK(format_duration(999ms) == "0s");
  CHECK(format_duration(59s) == "59s");
  CHECK(format_duration(60s) == "1m00s");
  CHECK(format_duration(1h - 1ms) == "59m59s");
  CHECK(format_duration(2h + 5min + 59s) == "2h05m");
  CHECK(format_duration(24h) == "1d00h");
  CHECK(format_duration(247h) == "10d07h");
}

TEST_CASE("util: times are written and read in RFC 3339 and as HTTP dates") {
  const Time time = FakeClock::start + 3h + 4min + 5s;
  CHECK(format_rfc3339(time + 999ms) == "2026-01-01T03:04:05Z");
  CHECK(parse_rfc3339("2025-12-31T21:34:05-05:30") == time);
  CHECK(parse_rfc3339("2026-01-01T03:04:05.123456789Z") == time + 123ms);
  for (const std::string bad :
       {"2026-01-01", "2026-13-01T03:04:05Z", "2026-01-01T03:04:05.Z", "2026-01-01T03:04:05Zx"}) {
    INFO(bad);
    CHECK_FALSE(parse_rfc3339(bad));
  }
  CHECK(format_http_date(time) == "Thu, 01 Jan 2026 03:04:05 GMT");
  CHECK(parse_http_date("Thu, 01 Jan 2026 03:04:05 GMT") == time);
  CHECK_FALSE(parse_http_date("120"));
}

TEST_CASE("util: backoff doubles its wait up to a limit and adds jitter") {
  const FakeClock clock;
  Backoff backoff;
  const auto next_wait = [&] {
    const Duration before = clock.elapsed();
    backoff.wait();
    return (clock.elapsed() - before).count();
  };
  for (const int min_ms : {25, 50, 100, 200, 400, 800, 1600, 1600}) {
    const std::int64_t waited = next_wait();
    CHECK(waited >= min_ms);
    CHECK(waited < 2 * min_ms);
  }
  CHECK(backoff.retries() == 8);
  CHECK(backoff.elapsed() == clock.elapsed());

  std::set<std::int64_t> waits;
  for (int retry = 0; retry < 40; ++retry) {
    waits.insert(next_wait());
  }
  CHECK(waits.size() > 1);
  CHECK(*waits.rbegin() < 3200);
}

TEST_CASE("util: a time limit ends waits only while it exists") {
  const FakeClock clock;
  {
    const TimeLimit limit(10s);
    pause_for(9s);
    CHECK(clock.elapsed() == 9s);
    CHECK_THROWS_AS(pause_for(1h), TimeIsUp);
    CHECK(clock.elapsed() >= 10s);
    CHECK(clock.elapsed() < 11s);
    CHECK_THROWS_AS(throw_if_interrupted(), TimeIsUp);
  }
  CHECK_NOTHROW(pause_for(1min));
}

TEST_CASE("util: an absent or huge time limit does not end a wait") {
  FakeClock clock;
  for (const std::optional<Duration> duration :
       {std::optional<Duration>(), std::optional(Duration::max())}) {
    const TimeLimit limit(duration);
    clock.advance(24h * 365);
    CHECK_NOTHROW(pause_for(1s));
  }
}

}  // namespace ml_task::test
