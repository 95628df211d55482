// One task for each submit, against the fake back end.

#include "flows/submit/send_once.hpp"

#include <algorithm>

#include "tests/support/fake_backend.hpp"
#include "tests/support/user.hpp"

namespace ml_task::test {
namespace {

/// Submits one task, as often as asked, from one home.
struct Submitter {
  User user;
  FakeBackend backend;
  RecordedEvents events;
  Plan plan;
  SendOptions options;
  std::string announced;  ///< "job1 new" or "job1 old"

  Submitter() {
    plan.task.name = "task";
    plan.key = {.key_hash = SubmitKey::hash_of("random"), .task_hash = SubmitKey::hash_of("task")};
    options.settle = Duration();
    options.records = user.home() / "submits";
    options.before_sending = [] {};
    options.announce = [this](const std::string& id, bool is_new) {
      announced += id + (is_new ? " new" : " old");
    };
  }

  std::optional<ErrorKind> submit() {
    announced.clear();
    return error_kind_of([&] { send_once(plan, {}, options, backend, events); });
  }
};

}  // namespace

TEST_CASE("flows: whatever becomes of its creates, a submit makes at most one task") {
  using enum SendFate;
  struct Row {
    std::deque<SendFate> fates;
    bool resend;
    int sends;
    std::optional<ErrorKind> failure;
  };
  const std::vector<Row> rows{
      {{Created}, true, 1, {}},
      {{Refused}, true, 1, ErrorKind::Refused},
      {{NotSent}, true, 1, ErrorKind::Unavailable},
      {{ReplyLost}, true, 1, {}},
      {{ReplyLost}, false, 1, {}},
      {{RequestLost, Created}, true, 2, {}},
      {{RequestLost}, false, 1, ErrorKind::OutcomeUnknown},
      {{RequestLost, NotSent}, true, 2, ErrorKind::OutcomeUnknown},
      {std::deque(5, RequestLost), true, 5, ErrorKind::OutcomeUnknown},
  };
  for (const Row& row : rows) {
    INFO("row " << (&row - rows.data()));
    Submitter submitter;
    FakeJobs& jobs = submitter.backend.jobs();
    jobs.fates = row.fates;
    submitter.options.resend = row.resend;
    CHECK(submitter.submit() == row.failure);
    CHECK(std::ranges::count(jobs.calls, "send") == row.sends);
    CHECK(jobs.summary() == (row.failure ? "" : "job1=Queue"));
    CHECK(submitter.announced == (row.failure ? "" : "job1 new"));
  }
}

TEST_CASE("flows: when a create that seemed lost turns up, the later copy is stopped") {
  Submitter submitter;
  FakeJobs& jobs = submitter.backend.jobs();
  jobs.fates = {SendFate::ReplyLost};
  jobs.unlisted.insert("job1");
  jobs.before("send", 2, [&] { jobs.unlisted.clear(); });
  CHECK_FALSE(submitter.submit().has_value());
  CHECK(submitter.announced == "job1 new");
  CHECK(jobs.summary() == "job1=Queue job2=Killed");
  CHECK(jobs.at("job2").copy_of == "job1");
}

TEST_CASE("flows: after an unknown outcome the same submit finds its task, but only once") {
  Submitter submitter;
  FakeJobs& jobs = submitter.backend.jobs();
  jobs.fates = {SendFate::ReplyLost};
  jobs.before("find", 1, fail_as_unreachable);
  CHECK(submitter.submit() == ErrorKind::OutcomeUnknown);

  submitter.plan.key.key_hash = SubmitKey::hash_of("another random key");
  CHECK_FALSE(submitter.submit().has_value());
  CHECK(submitter.announced == "job1 old");
  CHECK_FALSE(submitter.submit().has_value());
  CHECK(submitter.announced == "job2 new");
}

TEST_CASE("flows: a key that has a task gets another only if it should") {
  struct Row {
    const char* what;
    bool rerun_failed;
    std::function<void(FakeJobs&)> change;  ///< after the key's first submit, which made `job1`
    std::string announced;
    std::optional<ErrorKind> failure;
  };
  const auto fail = [](FakeJobs& jobs) { jobs.at("job1").progress.status = Status::Failed; };
  const std::vector<Row> rows{
      {"it waits", false, [](FakeJobs&) {}, "job1 old", {}},
      {"it waits, with --rerun-failed", true, [](FakeJobs&) {}, "job1 old", {}},
      {"it is not listed yet",
       false,
       [](FakeJobs& jobs) { jobs.unlisted.insert("job1"); },
       "job1 old",
       {}},
      {"it has failed", false, fail, "job1 old", {}},
      {"it has failed, with --rerun-failed", true, fail, "job2 new", {}},
      {"its retry is due, with --rerun-failed",
       true,
       [&](FakeJobs& jobs) {
         fail(jobs);
         jobs.retries_due["job1"] = now();
       },
       "job1 old",
       {}},
      {"it has been deleted", false, [](FakeJobs& jobs) { jobs.remove("job1"); }, "job2 new", {}},
      {"it is a colleague's",
       false,
       [](FakeJobs& jobs) { jobs.at("job1").creator = FakeAccount::colleague_id; },
       "job2 new",
       {}},
      {"its settings differ", false,
       [](FakeJobs& jobs) { jobs.at("job1").key.value().task_hash = SubmitKey::hash_of("other"); },
       "", ErrorKind::Invalid},
  };
  for (const Row& row : rows) {
    INFO(std::string(row.what));
    Submitter submitter;
    submitter.options.key = "nightly";
    submitter.options.rerun_failed = row.rerun_failed;
    REQUIRE_FALSE(submitter.submit().has_value());
    row.change(submitter.backend.jobs());
    CHECK(submitter.submit() == row.failure);
    CHECK(submitter.announced == row.announced);
  }
}

}  // namespace ml_task::test
