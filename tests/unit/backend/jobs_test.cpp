// The rules that every back end shares: filters, exit codes and whose job is whose.

#include "backend/jobs.hpp"

#include "tests/support/fake_backend.hpp"
#include "tests/support/user.hpp"

namespace ml_task::test {

TEST_CASE("backend: a filter takes a held task for ended and allows for rounded times") {
  const Time noon = from_unix_ms(43'200'000);
  struct Row {
    const char* what;
    JobFilter filter;
    bool accepts;
  };
  const std::vector<Row> rows{
      {"no test", {}, true},
      {"its very status", {.statuses = {Status::FailedHolding}}, true},
      {"its outcome", {.statuses = {Status::Failed}}, true},
      {"the other outcome", {.statuses = {Status::Success}}, false},
      {"live ones", {.statuses = live_statuses()}, false},
      {"another queue", {.queue_id = "q-2"}, false},
      {"since, within its second", {.since = noon + Duration(999)}, true},
      {"since, after it", {.since = noon + Seconds(1)}, false},
      {"until then", {.until = noon}, true},
      {"until just before", {.until = noon - Duration(1)}, false},
  };
  const Job job{.queue_id = "q-1", .created = noon, .progress = {.status = Status::FailedHolding}};
  for (const Row& row : rows) {
    CAPTURE(std::string(row.what));
    CHECK(row.filter.accepts(job) == row.accepts);
  }
}

TEST_CASE("backend: a job that is missing does not cost the answers about the others") {
  FakeJobs jobs;
  for (const char* const id : {"a", "b", "d"}) {
    jobs.add(id, Status::Running);
  }
  const std::vector<JobOrError> answers = jobs.status_of_each({"a", "b", "c", "d"});
  REQUIRE(answers.size() == 4);
  CHECK(job_or_throw(answers[1]).id == "b");
  CHECK(error_kind_of([&] { job_or_throw(answers[2]); }) == ErrorKind::NotFound);
  CHECK(job_or_throw(answers[3]).id == "d");

  CHECK_FALSE(jobs.find_by_id("c").has_value());
  jobs.calls.clear();
  jobs.before("status", 1, fail_as_unreachable);
  CHECK(error_kind_of([&] { jobs.find_by_id("c"); }) == ErrorKind::Unavailable);
}

TEST_CASE("backend: a job's exit code is that of the instance that failed first") {
  const auto instance = [](Status status, int second, std::optional<std::int64_t> code) {
    return Instance{.progress = {.status = status, .finished = from_unix_ms(second * 1000L)},
                    .exit_code = code};
  };
  using enum Status;
  struct Row {
    const char* what;
    Status status;
    std::vector<Instance> instances;
    std::optional<std::int64_t> code;
  };
  const std::vector<Row> rows{
      {"success", Success, {}, 0},
      {"the earlier failure", Failed, {instance(Failed, 9, 1), instance(Failed, 5, 2)}, 2},
      {"not its victim", Failed, {instance(Killed, 5, 143), instance(Failed, 5, 3)}, 3},
      {"not one that succeeded", Failed, {instance(Success, 1, 0), instance(Failed, 5, 3)}, 3},
      {"it has not ended", Running, {instance(Failed, 5, 3)}, {}},
      {"it never ran", Killed, {instance(Killed, 5, {})}, {}},
  };
  for (const Row& row : rows) {
    CAPTURE(std::string(row.what));
    CHECK(exit_code_of({.progress = {.status = row.status}}, row.instances) == row.code);
  }
}

TEST_CASE("backend: a job is a colleague's only if its creator can be compared with the caller") {
  FakeAccount account;
  CHECK_FALSE(belongs_to_colleague({.creator = FakeAccount::own_id}, account));
  CHECK(belongs_to_colleague({.creator = FakeAccount::colleague_id}, account));
  CHECK_FALSE(belongs_to_colleague({.creator = "trn:iam::1:user/bob"}, account));
  CHECK_FALSE(belongs_to_colleague({}, account));

  account.caller_failure = ErrorKind::Configuration;
  CHECK_FALSE(belongs_to_colleague({.creator = FakeAccount::colleague_id}, account));
  account.caller_failure = ErrorKind::Unavailable;
  CHECK(error_kind_of([&] { belongs_to_colleague({}, account); }) == ErrorKind::Unavailable);
}

}  // namespace ml_task::test
