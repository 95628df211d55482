// How many requests a watch makes under a shared rate limit, on a clock that the test controls.

#include <doctest/doctest.h>

#include <algorithm>

#include "flows/jobs/watch.hpp"
#include "tests/support/fake_backend.hpp"
#include "tests/support/fake_clock.hpp"

namespace ml_task::test {
namespace {

/// Its one log has a new line at every read, or never has any.
class PacedLogs : public FakeLogs {
 public:
  bool is_busy = false;
  std::size_t reads = 0;
  Duration longest_gap{};

  std::unique_ptr<LogCursor> open(const Job& /*job*/, const LogQuery& /*query*/) override {
    return std::make_unique<Cursor>(*this);
  }

 private:
  struct Cursor : LogCursor {
    explicit Cursor(PacedLogs& owner) : logs(owner) {}

    LogPage read() override {
      ++logs.reads;
      logs.longest_gap = std::max(logs.longest_gap, now() - std::exchange(read_at, now()));
      return {.lines = std::vector<LogLine>(logs.is_busy ? 1 : 0), .drained = true};
    }
    void look_back() override {}

    PacedLogs& logs;
    Time read_at = now();
  };
};

class PacedBackend : public FakeBackend {
 public:
  PacedBackend() { can = {.shares_rate_limit = true, .min_poll_interval = Duration(100)}; }
  PacedLogs& logs() override { return logs_; }

 private:
  PacedLogs logs_;
};

}  // namespace

TEST_CASE("flows: a follow makes under 70 requests a minute, and reads the log every two seconds") {
  for (const bool is_busy : {true, false}) {
    CAPTURE(is_busy);
    const FakeClock clock;
    PacedBackend backend;
    RecordedEvents events;
    backend.logs().is_busy = is_busy;
    backend.jobs().add("a", Status::Running);
    const WatchOptions options{.timeout = std::chrono::minutes(30), .log = LogRequest()};
    CHECK(error_kind_of([&] { watch({"a"}, options, backend, events); }) == ErrorKind::TimedOut);
    CHECK(backend.logs().reads + backend.jobs().calls.size() < 30 * 70);
    CHECK(backend.logs().longest_gap < Seconds(2));
    // The end of a task that prints to the last is noticed too.
    CHECK(backend.jobs().calls.size() >= 30 * 9);
  }
}

TEST_CASE("flows: a wait for many tasks does not hurry at each change") {
  const FakeClock clock;
  PacedBackend backend;
  RecordedEvents events;
  FakeJobs& jobs = backend.jobs();
  Strings ids;
  for (int number = 1; number <= 200; ++number) {
    const std::string id = ids.emplace_back(std::to_string(number));
    jobs.add(id, Status::Queue);
    jobs.before("status", number, [&jobs, id] { jobs.at(id).progress.status = Status::Running; });
  }
  const WatchOptions options{.timeout = std::chrono::minutes(1)};
  CHECK(error_kind_of([&] { watch(ids, options, backend, events); }) == ErrorKind::TimedOut);
  CHECK(jobs.calls.size() <= 25);
}

}  // namespace ml_task::test
