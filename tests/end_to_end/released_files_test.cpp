// Settings, a local server's state, a kept shell and a Slurm WorkDir of release 90c89d2. These
// values never change.

#include <fmt/core.h>

#include "tests/support/cluster.hpp"
#include "tests/support/conversation.hpp"
#include "tests/support/mock_server.hpp"
#include "tests/support/release.hpp"

namespace ml_task::test {
namespace {

/// One field of each row of a JSON array.
Json values_of(const Result& result, const std::string& field) {
  Json values = Json::array();
  for (const Json& row : result.json()) {
    values.push_back(row.at(field));
  }
  return values;
}

}  // namespace

TEST_CASE("90c89d2: the config and the keys file are enough to submit") {
  User user;
  copy_released_project(user);
  user.write("mock/state/server.json", *read_file(released("platform/server/server.json")));
  const MockServer server(user, quick_tasks, {"--port", "0"});
  for (const char* const name : {"VOLC_ACCESSKEY", "VOLC_SECRETKEY", "VOLC_REGION",
                                 "ML_TASK_CODE_BUCKET", "ML_TASK_LOG_TOPIC"}) {
    user.environment.erase(name);
  }
  copy_released(user, "settings/volc", ".volc");
  user.write(".config/ml_task/config.yaml", *read_file(released("settings/config.yaml")));

  const Result result = user.run({"submit", "-c", "task.yaml", "--follow"});
  CHECK_EXIT(result, 0);
  CHECK_HAS(result.out, "line 3");
  CHECK_LACKS(result.err, "warning");
  CHECK_EXIT(user.run({"submit", "-c", "task.yaml", "--profile", "temporary"}), 0);
  CHECK_HAS(server.creates().at(0).dump(), "ml-task-code");
  CHECK_HAS(server.creates().at(1).dump(), "other-code");
  // The built-in server takes a session token for a user's id.
  CHECK(user.field(user.task_ids().back(), "Creator") == "colleague");
}

TEST_CASE("90c89d2: a scenario gives the same queue") {
  User user;
  const MockServer server(user, *read_file(released("scenario.yaml")));
  CHECK(values_of(user.run({"queue", "list", "-o", "json"}), "Name") ==
        Json{"cpu", "gpu", "mixed"});
  CHECK_EXIT(user.run({"queue", "options", "gpu", "--save", "today.json"}), 0);
  const Json today = Json::parse(user.read("today.json"));
  const Json then = Json::parse(*read_file(released("project/gpu-queue.json")));
  for (const char* const part : {"Id", "Allowlisted", "Quota", "Offers", "Flavors"}) {
    CHECK(today.at(part) == then.at(part));
  }
}

TEST_CASE("90c89d2: saved queue facts decide what fits") {
  User user;
  copy_released_project(user);
  const auto check = [&](const char* command, const std::string& resources) {
    user.write("gpu.yaml", task_file(resources, "gpu"));
    return user.run({command, "gpu.yaml", "--queue-facts", "gpu-queue.json"});
  };
  CHECK_EXIT(check("validate", "{Family: ml.pni2, CPU: 13, Memory: 234, GPUNum: 1}"), 0);
  CHECK_EXIT(check("validate", "{Family: ml.pni2, CPU: 14, Memory: 234, GPUNum: 1}"), 3);
  CHECK_HAS(check("convert", "ml.pni2.7xlarge").out, "CPU: 26");
}

TEST_CASE("90c89d2: a saved run gives its task") {
  User user;
  copy_released(user, "project", "project");
  const MockServer server(user, quick_tasks);
  CHECK_EXIT(user.shell("cd project; MINE=made-up ml_task run --config fit --detach"), 0);
  const std::string task = user.run({"export", user.task_ids().at(0), "--stdout"}).out;
  for (const char* const part :
       {"TaskName: \"saved\"", "train.py --epochs 3 'a b'", "python:3.10", "GPUNum: 2", gpu_queue,
        "ActiveDeadlineSeconds: 7200", "\"007\"", "<secret:MINE>", "Prefix: \"set\""}) {
    CHECK_HAS(task, part);
  }
}

TEST_CASE("90c89d2: the local server's state has its tasks and output and sweeps") {
  User user;
  user.environment["ML_TASK_PROFILE"] = "local";
  copy_released_project(user);
  copy_released(user, "local.tar.gz", ".");
  const std::string folder = "/.local/state/ml_task/local/";
  const std::string state =
      user.home().string() + folder + std::string(trim(user.shell("uname -n").out));
  std::filesystem::rename(user.home().string() + folder + "localhost", state);
  renew_server_state(state);
  const ReleasedRecords records(user, "/tmp/scratch/local" + folder + "localhost  ", state + "  ");
  records.move_journals();
  records.move_record_of_key("fit", "build-42");

  const std::string id = "t-20261226155451-07ikr";
  CHECK(user.run({"submit", "-c", "task.yaml", "--key", "build-42"}).task_id() == id);
  CHECK(user.run({"logs", id}).out == "loss=0.25\n");
  CHECK(user.run({"usage", id, "-o", "json"}).json()[0]["PeakMemory"].is_number());
  CHECK_EXIT(user.run({"fetch", id, "--to", "fetched"}), 0);
  CHECK(user.read("fetched/model.txt") == "weights\n");
  CHECK(values_of(user.run({"sweep", "list", "-o", "json"}), "Best") == Json{"here-lr-1"});
  CHECK(user.task_ids().size() == 2);

  std::filesystem::remove_all(user.home() / "code");
  CHECK_HAS(user.run({"rerun", id, "--follow"}).out, "loss=0.25\n");
}

TEST_CASE("90c89d2: a kept shell can be entered and taken over") {
  User user;
  user.environment["ML_TASK_PROFILE"] = "local";
  const std::string id = user.submit(*read_file(released("shell_task.yaml"))).task_id();
  TerminalSession first = start_on_terminal(user, {"shell", id});
  first.screen.await("\x1b[?2004h");
  first.screen.say("kept=$((6 * 7)); stty size\r");
  first.screen.await("24 80");

  TerminalSession second = start_on_terminal(user, {"shell", id});
  first.screen.await("another terminal has entered the shell");
  second.screen.await("24 80");
  second.screen.say("echo still$kept; exit 5\r");
  second.screen.await("still42");
  CHECK(second.process.wait().status == 5);
}

TEST_CASE("slurm: 90c89d2: a WorkDir has its tasks and keys and sweeps") {
  NEEDS_CLUSTER();
  SlurmUser user;
  copy_released_project(user);
  copy_released(user, "slurm.tar.gz", ".");
  const ReleasedRecords records(user, "slurm  /tmp/scratch/slurm/work dir",
                                fmt::format("slurm  {}/work dir", user.home().native()));
  records.move_journals();
  records.move_record_of_key("fit", "build-42");

  const Result listed = user.run({"list", "--all", "-o", "json", "--format", "Name,Status"});
  CHECK(values_of(listed, "Name") ==
        Json{"array-lr-2", "array-lr-1", "cancelled", "broken", "fit"});
  CHECK(values_of(listed, "Status") == Json{"Success", "Success", "Killed", "Failed", "Success"});
  CHECK(user.field("9000002", "ExitCode") == 3);
  CHECK(user.run({"logs", "9000002"}).out == "oops\n");
  CHECK_EXIT(user.shell("ml_task export --code 9000001; diff -r code 9000001_code >&2"), 0);
  CHECK_EXIT(user.run({"fetch", "9000001", "--to", "fetched"}), 0);
  CHECK(user.read("fetched/model.txt") == "weights\n");

  CHECK(user.shell("ml_task submit -c task.yaml --queue short --key build-42").task_id() ==
        "9000001");
  CHECK(user.jobs_in_slurm() == 0);
  // Only the journal knows the metric.
  const Result sweep = user.shell(
      "ml_task sweep run -c trial.yaml --queue short --name array --param lr=1..3 -o json");
  CHECK_EXIT(sweep, 0);
  CHECK(values_of(sweep, "Metric") == Json{0.25, 0.25, 0.25});
  CHECK(user.jobs_in_slurm() == 1);
}

}  // namespace ml_task::test
