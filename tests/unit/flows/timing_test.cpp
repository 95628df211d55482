// The flows' time limits, on a clock that the test controls.

#include "flows/jobs/cancel.hpp"
#include "flows/jobs/watch.hpp"
#include "flows/submit/send_once.hpp"
#include "tests/support/fake_backend.hpp"
#include "tests/support/fake_clock.hpp"
#include "tests/support/user.hpp"

namespace ml_task::test {
namespace {

using std::chrono::hours;
using std::chrono::minutes;

/// Calls `before_each` ahead of every question about a status, and every search by name.
class ClockedJobs : public FakeJobs {
 public:
  std::function<void()> before_each = [] {};

  std::vector<Job> status(const Strings& ids) override {
    before_each();
    return FakeJobs::status(ids);
  }
  std::vector<Job> find(const std::string& task_name, Time since) override {
    before_each();
    return FakeJobs::find(task_name, since);
  }
};

class ClockedBackend : public FakeBackend {
 public:
  ClockedBackend() { can.min_poll_interval = Duration(100); }
  ClockedJobs& jobs() override { return jobs_; }

 private:
  ClockedJobs jobs_;
};

}  // namespace

TEST_CASE("flows: a watch waits through an outage of up to an hour") {
  for (const minutes outage : {minutes(59), minutes(61)}) {
    CAPTURE(outage.count());
    const FakeClock clock;
    ClockedBackend backend;
    RecordedEvents events;
    Job& job = backend.jobs().add("a", Status::Running);
    backend.jobs().before_each = [&] {
      if (clock.elapsed() > outage) {
        job.progress.status = Status::Success;
      } else if (clock.elapsed() > Duration()) {
        fail_as_unreachable();
      }
    };
    const std::optional<ErrorKind> failure =
        error_kind_of([&] { watch({"a"}, {}, backend, events); });
    CHECK(failure.has_value() == (outage > hours(1)));
    CHECK(events.warnings.size() == 1);
  }
}

TEST_CASE("flows: a watch ends at its timeout and polls slowly while nothing changes") {
  const FakeClock clock;
  ClockedBackend backend;
  RecordedEvents events;
  backend.jobs().add("a", Status::Running);
  const WatchOptions options{.timeout = minutes(30), .already_waited = minutes(10)};
  CHECK(error_kind_of([&] { watch({"a"}, options, backend, events); }) == ErrorKind::TimedOut);
  CHECK(std::chrono::round<Seconds>(clock.elapsed()) == minutes(20));
  // A poll every 5 seconds makes 240, and the first few come faster.
  CHECK(backend.jobs().calls.size() >= 240);
  CHECK(backend.jobs().calls.size() < 270);
}

TEST_CASE("flows: each try has the whole queue timeout to start") {
  const FakeClock clock;
  ClockedBackend backend;
  RecordedEvents events;
  ClockedJobs& jobs = backend.jobs();
  Job& first = jobs.add("a", Status::Queue);
  jobs.before_each = [&] {
    if (clock.elapsed() >= minutes(4) && first.latest_retry.empty()) {
      first.progress.status = Status::Failed;
      jobs.add_retry("b", "a", Status::Queue);
    }
  };
  CHECK(error_kind_of([&] { watch({"a"}, {.queue_timeout = minutes(5)}, backend, events); }) ==
        ErrorKind::TimedOut);
  CHECK(std::chrono::round<minutes>(clock.elapsed()) == minutes(9));
}

TEST_CASE("flows: a new task may stay unknown to the back end for a minute") {
  const FakeClock clock;
  ClockedBackend backend;
  RecordedEvents events;
  CHECK(error_kind_of([&] { watch({"a"}, {.are_new = true}, backend, events); }) ==
        ErrorKind::NotFound);
  CHECK(clock.elapsed() >= Seconds(60));
  CHECK(clock.elapsed() <= Seconds(65));
}

TEST_CASE("flows: a create is sent again only after the listing has had its settle time") {
  struct Row {
    Seconds listing_lag;
    std::string jobs;
  };
  const std::vector<Row> rows{{Seconds(29), "job1=Queue"}, {Seconds(31), "job1=Queue job2=Killed"}};
  for (const Row& row : rows) {
    CAPTURE(row.listing_lag.count());
    const User user;
    const FakeClock clock;
    ClockedBackend backend;
    RecordedEvents events;
    ClockedJobs& jobs = backend.jobs();
    jobs.fates = {SendFate::ReplyLost};
    jobs.unlisted = {"job1", "job2"};
    jobs.before_each = [&] {
      if (clock.elapsed() >= row.listing_lag) {
        jobs.unlisted.clear();
      }
    };
    const SendOptions options{.settle = Seconds(30),
                              .records = user.home() / "submits",
                              .before_sending = [] {},
                              .announce = [](const std::string& /*id*/, bool /*is_new*/) {}};
    const Plan plan{.task = {.name = "task"}, .key = {.key_hash = "key", .task_hash = "task"}};
    CHECK(send_once(plan, {}, options, backend, events) == "job1");
    CHECK(jobs.summary() == row.jobs);
  }
}

TEST_CASE("flows: a cancel waits up to ten minutes for a retry that cannot be called off") {
  for (const minutes retry_in : {minutes(9), minutes(11)}) {
    CAPTURE(retry_in.count());
    const FakeClock clock;
    ClockedJobs jobs;
    RecordedEvents events;
    jobs.add("a", Status::Failed);
    jobs.retries_are_certain = true;
    jobs.retries_due["a"] = now() + retry_in;
    jobs.before_each = [&] {
      if (clock.elapsed() >= retry_in && jobs.retries_due.erase("a") > 0) {
        jobs.add_retry("b", "a", Status::Queue);
      }
    };
    const bool can_wait = retry_in < minutes(10);
    CHECK(cancel_tasks({"a"}, {}, jobs, events).front().has_value() == !can_wait);
    CHECK(jobs.summary() == (can_wait ? "a=Failed b=Killed" : "a=Failed"));
  }
}

}  // namespace ml_task::test
