// Following a retry chain, and stopping it, against the fake back end.

#include "flows/jobs/cancel.hpp"

#include "flows/jobs/retry_chain.hpp"
#include "tests/support/fake_backend.hpp"
#include "tests/support/user.hpp"

namespace ml_task::test {

TEST_CASE("flows: a chain has failed for good only when nothing can follow") {
  struct Row {
    const char* what;
    std::function<void(FakeJobs&)> set_up;  ///< the job `a` has failed already
    std::string successor;
    bool is_final;
  };
  const std::vector<Row> rows{
      {"it is alone", [](FakeJobs&) {}, "", true},
      {"a retry is due", [](FakeJobs& jobs) { jobs.retries_due["a"] = now(); }, "", false},
      {"its retry runs", [](FakeJobs& jobs) { jobs.add_retry("b", "a", Status::Running); }, "b",
       false},
      {"its retry succeeded", [](FakeJobs& jobs) { jobs.add_retry("b", "a", Status::Success); },
       "b", false},
      {"both retries failed",
       [](FakeJobs& jobs) {
         jobs.add_retry("b", "a", Status::Failed);
         jobs.add_retry("c", "a", Status::Failed);
       },
       "c", true},
      {"its retry starts between two questions",
       [](FakeJobs& jobs) {
         jobs.before("expected_retry", 1, [&jobs] { jobs.add_retry("b", "a", Status::Queue); });
       },
       "", false},
      {"it is a copy of a job that runs",
       [](FakeJobs& jobs) { jobs.at("a").copy_of = jobs.add("b", Status::Running).id; }, "b",
       false},
      {"two jobs are each other's copy",
       [](FakeJobs& jobs) {
         jobs.add("b", Status::Killed).copy_of = "a";
         jobs.at("a").copy_of = "b";
       },
       "", true},
  };
  for (const Row& row : rows) {
    INFO(std::string(row.what));
    FakeJobs jobs;
    jobs.add("a", Status::Failed);
    row.set_up(jobs);
    CHECK(successor_of(jobs.at("a"), jobs).value_or(Job()).id == row.successor);
    CHECK(has_failed_for_good(jobs.at("a"), jobs) == row.is_final);
  }
}

TEST_CASE("flows: a try in the middle of a chain finds those before it and after it") {
  FakeJobs jobs;
  jobs.add("a", Status::Failed);
  jobs.add("namesake", Status::Failed);
  for (const char* const id : {"b", "c", "d"}) {
    jobs.add_retry(id, "a", Status::Failed);
  }
  Strings earlier;
  for (const Job& job : earlier_tries_of(jobs.at("c"), jobs)) {
    earlier.push_back(job.id);
  }
  CHECK(join(earlier, " ") == "a b");
  CHECK(earlier_tries_of(jobs.at("a"), jobs).empty());
  CHECK(newer_try_of(jobs.at("b"), jobs).value_or(Job()).id == "d");
  CHECK_FALSE(newer_try_of(jobs.at("d"), jobs).has_value());
}

TEST_CASE("flows: cancelling stops a task's whole chain, or says that it could not") {
  struct Row {
    const char* what;
    Status status;  ///< of the job `a`, which is cancelled
    std::function<void(FakeJobs&)> set_up;
    std::string jobs_after;
    std::optional<ErrorKind> failure;
  };
  const std::vector<Row> rows{
      {"it runs", Status::Running, [](FakeJobs&) {}, "a=Killed", {}},
      {"it has succeeded", Status::Success, [](FakeJobs&) {}, "a=Success", {}},
      {"its retry runs",
       Status::Failed,
       [](FakeJobs& jobs) { jobs.add_retry("b", "a", Status::Running); },
       "a=Failed b=Killed",
       {}},
      {"its retry starts between two questions",
       Status::Failed,
       [](FakeJobs& jobs) {
         jobs.before("expected_retry", 1, [&jobs] { jobs.add_retry("b", "a", Status::Queue); });
       },
       "a=Failed b=Killed",
       {}},
      {"its retry is called off",
       Status::Failed,
       [](FakeJobs& jobs) { jobs.retries_due["a"] = now() + std::chrono::hours(1); },
       "a=Failed",
       {}},
      {"its retry is certain, and far off", Status::Failed,
       [](FakeJobs& jobs) {
         jobs.retries_due["a"] = now() + std::chrono::hours(1);
         jobs.retries_are_certain = true;
       },
       "a=Failed", ErrorKind::Other},
      {"its retry cannot be stopped", Status::Failed,
       [](FakeJobs& jobs) {
         jobs.unstoppable.insert(jobs.add_retry("b", "a", Status::Running).id);
       },
       "a=Failed b=Running", ErrorKind::Unavailable},
      {"its status cannot be read", Status::Failed,
       [](FakeJobs& jobs) { jobs.before("status", 1, fail_as_unreachable); }, "a=Failed",
       ErrorKind::Unavailable},
      {"it is gone", Status::Failed, [](FakeJobs& jobs) { jobs.remove("a"); }, "",
       ErrorKind::NotFound},
  };
  for (const Row& row : rows) {
    INFO(std::string(row.what));
    FakeJobs jobs;
    RecordedEvents events;
    jobs.add("a", row.status);
    row.set_up(jobs);
    const std::optional<Error> failure = cancel_tasks({"a"}, {}, jobs, events).at(0);
    CHECK(jobs.summary() == row.jobs_after);
    CHECK((failure ? std::optional(failure->kind()) : std::nullopt) == row.failure);
  }
}

TEST_CASE("flows: every stop goes out before any question, and one failure spares the rest") {
  FakeJobs jobs;
  RecordedEvents events;
  jobs.add("a", Status::Running);
  jobs.add("b", Status::Queue);
  const Failures failures = cancel_tasks({"a", "mistyped", "b"}, {}, jobs, events);
  CHECK(join(jobs.calls, " ") == "stop status");
  CHECK(jobs.summary() == "a=Killed b=Killed");
  CHECK_FALSE(failures.at(0).has_value());
  CHECK(failures.at(1).has_value());
  CHECK_FALSE(failures.at(2).has_value());
}

TEST_CASE("flows: cancelling what is unfinished leaves alone what has ended for good") {
  FakeJobs jobs;
  RecordedEvents events;
  jobs.add("runs", Status::Running);
  jobs.add("held", Status::FailedHolding);
  jobs.add("done", Status::Success);
  jobs.add("due", Status::Failed);
  jobs.add("stuck", Status::Running);
  jobs.retries_due["due"] = now();
  jobs.unstoppable.insert("stuck");
  const std::vector<Job> last_seen = jobs.status({"runs", "held", "done", "due", "stuck"});
  const Strings left = cancel_unfinished(last_seen, jobs, events);
  CHECK(join(left, " ") == "stuck");
  CHECK(jobs.retries_due.empty());
  CHECK(join(events.warnings, "\n") ==
        "task runs has been cancelled\n"
        "task stuck could not be cancelled\n  the service does not answer\n"
        "task due has been cancelled");
}

}  // namespace ml_task::test
