// The order of a queue's tasks, its audit, and looking for flavors.

#include "flows/queues.hpp"

#include "flows/audit.hpp"
#include "tests/support/fake_backend.hpp"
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

}  // namespace

TEST_CASE("flows: only an earlier task that waits for room holds another up") {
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

  const Occupants occupants = occupants_of(queue, jobs);
  CHECK(queued_ids(occupants.running) == "started");
  CHECK(queued_ids(occupants.waiting) == "urgent blocked fits hopeless idle mine later");
  CHECK(queued_ids(jobs_ahead_of(jobs.at("mine"), occupants, queue)) == "urgent blocked");
  CHECK(queued_ids(jobs_ahead_of(jobs.at("idle"), occupants, queue)) == "");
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
  const Audit audit = audit_queue(sample_catalog(), {}, jobs, events, [](const Diagnostics&) {});
  CHECK(queued_ids(audit.stuck) == "mine theirs");
  CHECK(queued_ids(own_stuck_tasks(audit, backend.account())) == "mine");
  REQUIRE(audit.findings.size() == 3);
  CHECK(audit.findings.back().subject == "hopeless");
  CHECK(audit.findings.back().caveat == Caveat::NeverFits);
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
