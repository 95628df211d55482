// The runner and the run's name in a request, and how they are read back.

#include "backends/volc/runner_step.hpp"

#include <random>

#include "backends/volc/reserved_entry.hpp"
#include "task/task_file.hpp"
#include "tests/support/documents.hpp"
#include "tests/support/user.hpp"

namespace ml_task::test {
namespace {

const SubmitKey key_of_run{.key_hash = "9bf1b5433aade46f", .task_hash = "757b39d3b0ce9b67"};

Task guarded_task(const Strings& entries) {
  return TaskFile(make_source("task.yaml", task_file_with(entries))).task();
}

Task sent_and_read_back(const Task& task) {
  const Json request = volc::make_create_request(task, {}, key_of_run);
  Strings left_out;
  Task read = volc::read_task(JsonView(request), left_out);
  CHECK(left_out.empty());
  return read;
}

}  // namespace

TEST_CASE("runner: a task that does not need it keeps its command") {
  for (const std::string guard :
       {"{}", "{Continue: 2}", "{StallAfter: 0}", "{SignalBefore: 0, Signal: USR1}"}) {
    const Task task = guarded_task({"Guard: " + guard, "ActiveDeadlineSeconds: 1h"});
    CHECK(volc::with_runner(task) == task);
  }
  const Task without_limit = guarded_task({"Guard: {SignalBefore: 5m}"});
  CHECK(volc::with_runner(without_limit) == without_limit);
}

TEST_CASE("runner: either API gets all the time of the continuations") {
  Task task = guarded_task({"Guard: {Continue: 2}", "ActiveDeadlineSeconds: 1h"});
  CHECK(volc::make_create_request(task, {}, key_of_run)["ResourceConfig"]["MaxRuntimeSeconds"] ==
        10'800);
  CHECK(sent_and_read_back(task) == task);
  task.access_type = AccessType::Private;
  CHECK(volc::make_create_request(task, {}, key_of_run)["ActiveDeadlineSeconds"] == 10'800);
}

TEST_CASE("runner: any command comes back whole") {
  const Strings pieces{"'", "\\", "'\\''", "\n", "a", "$$", "END_OF_RUNNER", "@RUNNER@", "\r", " "};
  std::mt19937 random(15);  // NOLINT(bugprone-random-generator-seed)
  Task task = guarded_task({"Guard: {StallAfter: 1m, FailOn: ['a$']}"});
  for (int round = 0; round < 200; ++round) {
    task.entrypoint = pieces[random() % pieces.size()];
    while (random() % 6 != 0) {
      task.entrypoint += pieces[random() % pieces.size()];
    }
    CHECK(volc::without_runner(volc::with_runner(task)) == task);
  }
  task.entrypoint = "echo 'a'";
  CHECK(sent_and_read_back(task) == task);
  // Kubernetes would turn this into one dollar sign.
  CHECK_LACKS(volc::with_runner(task).entrypoint, "$$");
}

TEST_CASE("format 1 of the runner's heading and of a run") {
  const Task stored{
      .entrypoint =
          "# ml_task: the runner, version 1\nml_task_command='echo '\\''a'\\'''\nany text"};
  CHECK(volc::without_runner(stored).entrypoint == "echo 'a'");

  CHECK(volc::with_run_variables({}, key_of_run).envs ==
        std::vector<EnvVar>{{"ML_TASK_RUN", "run-eb5ef9c2f089"}});
  const Task resuming{.resumes = ResumedRun{"run-a", "t-1"}};
  CHECK(volc::with_run_variables(resuming, key_of_run).envs ==
        std::vector<EnvVar>{{"ML_TASK_RUN", "run-a"}, {"ML_TASK_RESUMES", "t-1 run-a"}});
  CHECK(SubmitKey::of("key", resuming) == SubmitKey::of("key", {}));
}

TEST_CASE("runner: a task may name its own run and still be resumed") {
  Task task = guarded_task({"Envs: [{Name: ML_TASK_RUN, Value: mine}]"});
  CHECK(volc::with_run_variables(task, key_of_run) == task);
  task.resumes = {"run-a", "t-1"};
  CHECK(sent_and_read_back(task) == task);
}

}  // namespace ml_task::test
