// The order of a queue's tasks, its audit, and looking for flavors.

#include "flows/account/queues.hpp"

#include "flows/account/audit.hpp"
#include "tests/support/fake_backend.hpp"
#include "tests/support/fake_clock.hpp"
#include "tests/support/user.hpp"
#include "tests/unit/resources/sample_queues.hpp"

namespace ml_task::test {
namespace {

Job& add_waiting_job(FakeJobs& jobs, const std::string& id, const Task& task) {
  Job& job = jobs.add(id, Status::Queue);
  job.queue_id = sample_catalog().id;
  job.roles = task.roles;
  return job;
}

std::string queued_ids(const std::vector<Job>& jobs) {
  Strings ids;
  std::ranges::transform(jobs, std::back_inserter(ids), &Job::id);
  return join(ids, " ");
}

/// A back end whose only queue is the sample one.
class OneQueueBackend : public FakeBackend, private Capacity {
 public:
  Capacity& capacity() override { return *this; }

 private:
  QueueReading read_queue(const Task& /*task*/, const std::string& /*default_queue*/,
                          Detail /*detail*/) override {
    return {.facts = sample_catalog()};
  }
  std::vector<QueueFacts> queues() override { return {sample_catalog()}; }
  Shapes flavors() override { return *sample_catalog().flavors; }
};

}  // namespace

TEST_CASE("flows: a task that does not fit is behind the earlier ones that can start") {
  QueueFacts queue = sample_catalog();
  queue.quota->used.gpus["A100"] = 7;
  const Task two_gpus = task_asking({"ml.pni2", 26, 468, 2});
  FakeJobs jobs;
  add_waiting_job(jobs, "blocked", two_gpus);
  add_waiting_job(jobs, "fits", task_asking({"", 2, 8, 0}));
  add_waiting_job(jobs, "hopeless", task_asking({"ml.pni2", 26, 468, 2}, 5));
  add_waiting_job(jobs, "idle", two_gpus).preemptible = true;
  add_waiting_job(jobs, "mine", two_gpus);
  add_waiting_job(jobs, "later", two_gpus);
  add_waiting_job(jobs, "urgent", two_gpus).priority = 6;
  add_waiting_job(jobs, "started", two_gpus).progress.status = Status::Staging;

  const QueueJobs occupants = jobs_in_queue(queue, jobs);
  CHECK(queued_ids(occupants.running) == "started");
  CHECK(queued_ids(occupants.waiting) == "urgent blocked fits hopeless mine later idle");
  CHECK(queued_ids(jobs_ahead_of(jobs.at("mine"), occupants, queue)) == "urgent blocked fits");
  CHECK(queued_ids(jobs_ahead_of(jobs.at("idle"), occupants, queue)) == "");
}

TEST_CASE("flows: retries come first and a task without a priority has the queue's default") {
  QueueFacts queue = sample_catalog();
  std::get<Catalog>(queue.kind).default_priority = 6;
  const Task task = task_asking({"", 2, 8, 0});
  FakeJobs jobs;
  add_waiting_job(jobs, "idle", task).preemptible = true;
  add_waiting_job(jobs, "five", task).priority = 5;
  add_waiting_job(jobs, "usual", task);
  add_waiting_job(jobs, "nine", task).priority = 9;
  add_waiting_job(jobs, "retry", task).retry_of = "first";
  add_waiting_job(jobs, "idle-retry", task).retry_of = "other";
  jobs.at("idle-retry").preemptible = true;
  CHECK(queued_ids(jobs_in_queue(queue, jobs).waiting) == "retry nine usual five idle-retry idle");
}

TEST_CASE("flows: a task that fits passes a larger one unless that has a reservation") {
  QueueFacts queue = sample_catalog();
  queue.quota->used.gpus["A100"] = 7;
  Task small = task_asking({"ml.pni2", 13, 234, 1});
  FakeJobs jobs;
  add_waiting_job(jobs, "large", task_asking({"ml.pni2", 26, 468, 2})).priority = 6;
  const auto ahead = [&] { return queued_ids(jobs_ahead_of_new(small, queue, jobs)); };
  CHECK(ahead() == "");

  jobs.at("large").has_reservation = true;
  CHECK(ahead() == "large");
  small.priority = 6;
  CHECK(ahead() == "");

  add_waiting_job(jobs, "takes-the-last-card", small).priority = 6;
  CHECK(ahead() == "large takes-the-last-card");
}

TEST_CASE("flows: an audit finds stuck and hopeless tasks and tells whose they are") {
  FakeBackend backend;
  FakeJobs& jobs = backend.jobs();
  add_waiting_job(jobs, "mine", task_of_flavor("ml.pni2.3xlarge"));
  add_waiting_job(jobs, "theirs", task_of_flavor("ml.pni2.3xlarge")).creator =
      FakeAccount::colleague_id;
  add_waiting_job(jobs, "flexible", task_asking({"ml.pni2", 13, 234, 1}));
  add_waiting_job(jobs, "hopeless", task_of_flavor("ml.pni2.3xlarge", 9));
  RecordedEvents events;
  const Audit audit = audit_queue(sample_catalog(), {}, jobs, events);
  CHECK(queued_ids(audit.stuck) == "mine theirs");
  CHECK(queued_ids(own_stuck_tasks(audit, backend.account())) == "mine");
  REQUIRE(audit.findings.size() == 3);
  CHECK(audit.findings.back().subject == "hopeless");
  CHECK(audit.findings.back().caveat == Caveat::NeverFits);
}

TEST_CASE("flows: a stuck task is stopped only once its flexible copy exists") {
  struct Row {
    const char* what;
    std::function<void(FakeBackend&)> set_up;
    std::optional<ErrorKind> failure;
    std::string jobs;
  };
  const std::vector<Row> rows{
      {"nothing is in the way", [](FakeBackend&) {}, std::nullopt, "old=Killed job1=Queue"},
      {"it has started meanwhile",
       [](FakeBackend& backend) { backend.jobs().at("old").progress.status = Status::Running; },
       ErrorKind::Refused, "old=Running"},
      {"it must keep named flavors",
       [](FakeBackend& backend) {
         backend.can.needs_named_flavors = [](const Task&) { return true; };
       },
       ErrorKind::Refused, "old=Queue"},
      {"its flavor has no match",
       [](FakeBackend& backend) {
         backend.jobs().tasks["old"] = task_of_flavor("ml.pni2.14xlarge");
       },
       ErrorKind::Refused, "old=Queue"},
      {"the copy would be over quota",
       [](FakeBackend& backend) { backend.jobs().tasks["old"].roles[0].replicas = 9; },
       ErrorKind::Refused, "old=Queue"},
      {"the copy is refused",
       [](FakeBackend& backend) { backend.jobs().fates = {SendFate::Refused}; }, ErrorKind::Refused,
       "old=Queue"},
      {"it cannot be stopped", [](FakeBackend& backend) { backend.jobs().unstoppable = {"old"}; },
       ErrorKind::Unavailable, "old=Queue job1=Queue"},
  };
  for (const Row& row : rows) {
    INFO(std::string(row.what));
    const FakeClock clock;
    OneQueueBackend backend;
    backend.jobs().tasks["old"] = task_of_flavor("ml.pni2.3xlarge");
    add_waiting_job(backend.jobs(), "old", backend.jobs().tasks["old"]);
    row.set_up(backend);
    RecordedEvents events;
    CHECK(error_kind_of([&] { replace_with_flexible("old", {}, backend, events); }) == row.failure);
    CHECK(backend.jobs().summary() == row.jobs);
  }
}

TEST_CASE("flows: only the platform can say that a flavor does not exist") {
  const auto platform = [] { return *sample_catalog().flavors; };
  const auto unreachable = []() -> Shapes { fail_as_unreachable(); };
  RecordedEvents events;
  CHECK(find_flavors("g3i", platform, events).size() == 2);
  CHECK(error_kind_of([&] { find_flavors("g1ve", platform, events); }) == ErrorKind::NotFound);
  CHECK(events.warnings.empty());

  CHECK(find_flavors("g1ve", unreachable, events).size() == 1);
  CHECK(events.warnings.size() == 1);
  CHECK(find_flavors("no-such", {}, events).empty());
  CHECK(events.notes.size() == 1);
}

}  // namespace ml_task::test
