// Watching tasks to their end, against the fake back end.

#include "flows/jobs/watch.hpp"

#include "tests/support/fake_backend.hpp"
#include "tests/support/user.hpp"

namespace ml_task::test {
namespace {

/// The job `a` has that status from the `nth` question about it on.
void turn_to(FakeJobs& jobs, int nth, Status status) {
  jobs.before("status", nth, [&jobs, status] { jobs.at("a").progress.status = status; });
}

}  // namespace

TEST_CASE("flows: a watch reports each change once, and ends as its options say") {
  struct Row {
    const char* what;
    WatchOptions options;
    std::function<void(FakeJobs&)> set_up;  ///< the job `a` is in the queue already
    std::string changes;
    std::optional<ErrorKind> failure;
  };
  const auto run_and_succeed = [](FakeJobs& jobs) {
    turn_to(jobs, 3, Status::Running);
    turn_to(jobs, 5, Status::Success);
  };
  const auto fail_and_retry = [](FakeJobs& jobs) {
    turn_to(jobs, 2, Status::Failed);
    jobs.retries_due["a"] = now();
    jobs.before("expected_retry", 3, [&jobs] {
      jobs.retries_due.clear();
      jobs.add_retry("b", "a", Status::Success);
    });
  };
  const auto fail_at_first = [](FakeJobs& jobs) {
    jobs.before("status", 1, fail_as_unreachable);
    turn_to(jobs, 2, Status::Success);
  };
  const auto appear_late = [](FakeJobs& jobs) {
    jobs.remove("a");
    jobs.before("status", 2, [&jobs] { jobs.add("a", Status::Success); });
  };
  const std::vector<Row> rows{
      {"to its end", {}, run_and_succeed, "a=Queue a=Running a=Success", {}},
      {"until it runs", {.ends_when_running = true}, run_and_succeed, "a=Queue a=Running", {}},
      {"it does not start in time",
       {.queue_timeout = Duration()},
       run_and_succeed,
       "a=Queue",
       ErrorKind::TimedOut},
      {"through a retry", {}, fail_and_retry, "a=Queue a=Failed b=Success", {}},
      {"one try only", {.follows_retries = false}, fail_and_retry, "a=Queue a=Failed", {}},
      {"an outage at the start", {}, fail_at_first, "", ErrorKind::Unavailable},
      {"the same, for a new task", {.are_new = true}, fail_at_first, "a=Success", {}},
      {"a task that is not found", {}, appear_late, "", ErrorKind::NotFound},
      {"the same, for a new task", {.are_new = true}, appear_late, "a=Success", {}},
  };
  for (const Row& row : rows) {
    INFO(std::string(row.what));
    FakeBackend backend;
    RecordedEvents events;
    backend.jobs().add("a", Status::Queue);
    row.set_up(backend.jobs());
    CHECK(error_kind_of([&] { watch({"a"}, row.options, backend, events); }) == row.failure);
    CHECK(join(events.changes, " ") == row.changes);
  }
}

TEST_CASE("flows: a watch warns once of an outage, and says when it is over") {
  FakeBackend backend;
  RecordedEvents events;
  backend.jobs().add("a", Status::Running);
  backend.jobs().before("status", 2, fail_as_unreachable);
  backend.jobs().before("status", 3, fail_as_unreachable);
  turn_to(backend.jobs(), 4, Status::Success);
  CHECK(watch({"a"}, {}, backend, events).at(0).progress.has_succeeded());
  CHECK(events.warnings.size() == 1);
  CHECK(join(events.notes, "\n") == "the service answers again");
}

TEST_CASE("flows: a watch prints the log of every try, and fails if one stays partial") {
  FakeBackend backend;
  RecordedEvents events;
  backend.jobs().add("a", Status::Failed);
  backend.jobs().add_retry("b", "a", Status::Success);
  backend.logs().lines = {{"a", {"one", "two"}}, {"b", {"three"}}};
  const WatchOptions options{.log = LogRequest()};
  CHECK(watch({"a"}, options, backend, events).at(0).id == "b");
  CHECK(join(events.log, " ") == "one two three");

  RecordedEvents later;
  backend.logs().partial.insert("a");
  CHECK(error_kind_of([&] { watch({"a"}, options, backend, later); }) == ErrorKind::Unavailable);
  CHECK(join(later.changes, " ") == "a=Failed b=Success");
}

}  // namespace ml_task::test
