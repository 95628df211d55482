// Changing a task that has been submitted.

#include "tests/support/cluster.hpp"
#include "tests/support/mock_server.hpp"
#include "tests/support/scripted_server.hpp"

namespace ml_task::test {
namespace {

Json exported_task(User& user, const std::string& id) {
  return user.run({"export", id, "--stdout", "-o", "json"}).json();
}

}  // namespace

TEST_CASE("update: get and export show the new values and the key still finds the task") {
  User user;
  const MockServer server(user, endless_tasks);
  const std::string task = task_running("true", "ActiveDeadlineSeconds: 1h\nTags: [a]");
  const std::string id = user.submit(task, {"--key", "k"}).task_id();
  Json expected = exported_task(user, id);

  const Result updated = user.run({"update", id, "--priority", "6", "--time-limit", "2h",
                                   "--description", "第二 $(try)", "-o", "json"});
  CHECK(updated.json() == Json{{"Id", id},
                               {"Priority", 6},
                               {"ActiveDeadlineSeconds", 7200},
                               {"Description", "第二 $(try)"}});
  CHECK(updated.err == "");
  expected.update(
      {{"Priority", 6}, {"ActiveDeadlineSeconds", 7200}, {"Description", "第二 $(try)"}});
  CHECK(nlohmann::json(exported_task(user, id)) == nlohmann::json(expected));

  CHECK_EXIT(user.run({"update", id, "--description", "", "--time-limit", "0"}), 0);
  CHECK(user.field(id, "Description") == "");
  CHECK(user.field(id, "ActiveDeadlineSeconds").is_null());
  CHECK(user.field(id, "Priority") == 6);
  CHECK(user.submit(task, {"--key", "k"}).task_id() == id);
}

TEST_CASE("update: what cannot be done is refused and nothing is sent") {
  User user;
  const MockServer server(user,
                          "Outcomes: [{Name: over, RunFor: 0}, {StartAfter: 0, Forever: true}]");
  const std::string over = user.submit(task_running("true"), {"-n", "over", "--wait"}).task_id();
  const std::string id = user.submit(task_running("true")).task_id();
  const std::string guarded =
      user.submit(task_running("true", "Guard: {SignalBefore: 5m}")).task_id();
  eventually("it has run for a while", [&] {
    return user.field(id, "Elapsed") >= 4 && user.field(id, "Status") == "Running";
  });
  for (const auto& [arguments, status, words] : std::vector<std::tuple<Strings, int, std::string>>{
           {{id}, 2, "needs `--priority`"},
           {{id, "--priority", "10"}, 2, "from 1 to 9"},
           {{id, "--time-limit", "soon"}, 2, "takes a duration"},
           {{id, "--name", "other"}, 2, "name cannot change"},
           {{id, "--description", std::string(501, 'x')}, 2, "the limit is 500"},
           {{id, "--description", "\xff"}, 2, "not UTF-8"},
           {{id, "--description", std::string(480, 'x')}, 3, "beside the marker"},
           {{id, "--priority", "6", "--time-limit", "1s"}, 3, "would end it at once"},
           {{guarded, "--time-limit", "5m"}, 3, "SignalBefore"},
           {{over, "--priority", "6"}, 3, "has ended as Success"},
           {{"t-20250102030405-abcde", "--priority", "6"}, 6, "no task"}}) {
    const Result result = user.run(Strings{"update"} + arguments);
    CHECK_EXIT(result, status);
    CHECK_HAS(result.err, words);
  }
  CHECK(server.requests("UpdateJob").empty());
  CHECK_EXIT(user.run({"update", over, "--description", "the best run"}), 0);
  CHECK(user.field(over, "Description") == "the best run");
}

TEST_CASE("update: a guarded task is told what its new limit does") {
  User user;
  const MockServer server(user, endless_tasks);
  const std::string id =
      user.submit(task_running(
                      "true", "ActiveDeadlineSeconds: 1h\nGuard: {SignalBefore: 10m, Continue: 2}"))
          .task_id();
  const Result raised = user.run({"update", id, "--time-limit", "2h"});
  CHECK_HAS(raised.err, "3 times 2h00m, so 6h00m in one piece");
  CHECK_HAS(raised.err, "stays 2h50m after the start, which is 3h10m before the new limit");
  CHECK(server.requests("UpdateJob").back()["ResourceConfig"]["MaxRuntimeSeconds"] == 6 * 3600);
  CHECK(exported_task(user, id)["ActiveDeadlineSeconds"] == 2 * 3600);
  CHECK(exported_task(user, id)["Guard"]["Continue"] == 2);
  CHECK_HAS(user.run({"update", id, "--time-limit", "30m"}).err, "without being told to save");

  const std::string unlimited =
      user.submit(task_running("true", "Guard: {SignalBefore: 10m, StallAfter: 1h}")).task_id();
  CHECK_HAS(user.run({"update", unlimited, "--time-limit", "1h"}).err, "will not tell it to save");
}

TEST_CASE("update: the change goes to the latest retry") {
  User user;
  const MockServer server(user, "Outcomes: [{Tries: 1, RunFor: 0, ExitCode: 1}, {Forever: true}]");
  const std::string first =
      user.submit(task_running("true",
                               "RetryOptions: {EnableRetry: true, MaxRetryTimes: 1, "
                               "IntervalSeconds: 0, PolicySets: [Failed]}"))
          .task_id();
  eventually("it is retried", [&] { return user.field(first, "LatestRetry") != ""; });
  const std::string retry = user.field(first, "LatestRetry");
  CHECK(user.run({"update", first, "--priority", "2", "-o", "json"}).json()["Id"] == retry);
  CHECK(user.field(retry, "Priority") == 2);
}

TEST_CASE("update: a platform that ignores a change or makes another is found out") {
  User user;
  std::atomic<int> updates = 0;
  const ScriptedServer server(user, [&](const std::string& request) {
    updates += contains(request, "UpdateJob") ? 1 : 0;
    const Json resources =
        updates == 0 ? Json{{"Priority", 4}, {"MaxRuntimeSeconds", 60}} : Json{{"Priority", 6}};
    return result_reply(
        {{"Id", "t"}, {"Status", {{"State", "Queueing"}}}, {"ResourceConfig", resources}});
  });
  CHECK_HAS(user.run({"update", "t", "--priority", "6"}).err,
            "also changed the task's MaxRuntimeSeconds");
  const Result ignored = user.run({"update", "t", "--priority", "2"});
  CHECK_EXIT(ignored, 7);
  CHECK_HAS(ignored.err, "does not show the new Priority");
}

TEST_CASE("update: a command that runs on this machine keeps its new limit") {
  User user;
  user.environment["ML_TASK_PROFILE"] = "local";
  const std::string raised =
      user.submit(task_running("sleep 600", "ActiveDeadlineSeconds: 8")).task_id();
  const std::string lowered = user.submit(task_running("sleep 600")).task_id();
  user.await_status(raised, "Running");
  CHECK_EXIT(user.run({"update", raised, "--time-limit", "1h"}), 0);
  user.await_status(lowered, "Running");
  CHECK_EXIT(user.run({"update", lowered, "--time-limit", "10s"}), 0);
  CHECK_HAS(user.run({"wait", lowered, "-o", "json"}).out, "reached its deadline");
  CHECK(user.field(raised, "Status") == "Running");
}

TEST_CASE("update: Slurm takes a time limit and a description but no priority") {
  NEEDS_CLUSTER();
  SlurmUser user;
  const std::string task =
      "{TaskName: a, Entrypoint: sleep 600, ImageUrl: none, ActiveDeadlineSeconds: 1h, Guard: "
      "{SignalBefore: 1m},\n"
      " TaskRoleSpecs: [{RoleName: worker, RoleReplicas: 1, Flavor: custom, ResourceSpec: {CPU: 1, "
      "Memory: 1}}]}";
  const std::string id = user.submit(task, {"--key", "k"}).task_id();
  user.await_status(id, "Running");
  CHECK_EXIT(user.run({"update", id, "--priority", "6", "--time-limit", "30m"}), 3);
  CHECK(user.slurm_says(id, "TimeLimit") == "01:00:00");

  const std::string text = " it's  two\nlines $(id) \\n";
  const Result updated = user.run({"update", id, "--time-limit", "29m30s", "--description", text});
  CHECK_EXIT(updated, 0);
  CHECK(updated.err == "note: Slurm counts whole minutes, so the limit is 30m00s\n");
  CHECK(user.slurm_says(id, "TimeLimit") == "00:30:00");
  CHECK(user.field(id, "Description") == text);
  CHECK(exported_task(user, id)["ActiveDeadlineSeconds"] == 1800);
  CHECK(user.submit(task, {"--key", "k"}).task_id() == id);
  CHECK_HAS(user.run({"update", id, "--time-limit", "5m"}).err, "ten minutes to notice");

  // The tests run as the cluster's administrator, whom Slurm never refuses.
  user.write("bin/scontrol", "#!/bin/sh\necho 'Access/permission denied' >&2; exit 1\n");
  const Result denied = user.shell(
      "chmod +x bin/scontrol; PATH=$HOME/bin:$PATH ml_task update $1 --time-limit 2h --description "
      "x",
      {id});
  CHECK_EXIT(denied, 3);
  CHECK_HAS(denied.err, "only an administrator can raise it");
  CHECK(user.field(id, "ActiveDeadlineSeconds") == 300);
  CHECK(user.field(id, "Description") == text);

  const std::string brief = user.submit(task, {"--set", "ActiveDeadlineSeconds=610"}).task_id();
  const Result in_vain = user.run({"update", brief, "--time-limit", "11m"});
  CHECK_EXIT(in_vain, 3);
  CHECK_HAS(in_vain.err, "would still end itself after 10m10s");
}

}  // namespace ml_task::test
