// What every back end must do, through the real binary. A back end joins by adding a fixture that
// sets up `user` and gives a task file for a command.

#include <csignal>

#include "tests/support/cluster.hpp"
#include "tests/support/mock_server.hpp"

namespace ml_task::test {
namespace {

struct AnySite {
  static bool is_there() { return true; }
  static std::string task(const std::string& command, const std::string& more = "") {
    return task_running(command, more);
  }
};

struct Volc : AnySite {
  User user;
  MockServer server{user, "", {"--execute"}};
};

struct OrdinaryAccount : AnySite {
  User user;
  MockServer server{
      user, *read_file(source_path("examples/scenarios/ordinary_account.yaml")), {"--execute"}};
};

struct Local : AnySite {
  Local() { user.environment["ML_TASK_PROFILE"] = "local"; }

  User user;
};

struct Slurm : AnySite {
  static bool is_there() { return has_cluster_or_skip(); }

  SlurmUser user;
};

struct SlurmOverSsh : AnySite {
  static bool is_there() { return has_cluster_or_skip(); }

  SlurmUser user{Reach::OverSsh};
};

}  // namespace
}  // namespace ml_task::test

TYPE_TO_STRING_AS("volc", ml_task::test::Volc);
TYPE_TO_STRING_AS("ordinary account", ml_task::test::OrdinaryAccount);
TYPE_TO_STRING_AS("local", ml_task::test::Local);
TYPE_TO_STRING_AS("slurm", ml_task::test::Slurm);
TYPE_TO_STRING_AS("slurm over ssh", ml_task::test::SlurmOverSsh);
#define CONTRACT(name) \
  TEST_CASE_TEMPLATE("contract: " name " ", Site, Volc, OrdinaryAccount, Local, Slurm, SlurmOverSsh)

namespace ml_task::test {

CONTRACT("a task's output is followed to its end") {
  if (!Site::is_there()) {
    return;
  }
  Site site;
  const Result result =
      site.user.submit(Site::task("echo one; echo two >&2; echo; printf '  三'"), {"--follow"});
  CHECK_EXIT(result, 0);
  const std::string id = result.task_id();
  CHECK(result.out == "创建任务成功,task_id=" + id + "\n\none\ntwo\n\n  三\n");
  CHECK(site.user.run({"logs", id}).out == "one\ntwo\n\n  三\n");
  CHECK(site.user.run({"logs", "-f", id}).out == "one\ntwo\n\n  三\n");
  CHECK(site.user.run({"get", id, "-o", "json", "--format", "Status,ExitCode"}).out ==
        "[{\"Status\":\"Success\",\"ExitCode\":0}]\n");
}

CONTRACT("a failure is never reported as success") {
  if (!Site::is_there()) {
    return;
  }
  Site site;
  const Result result = site.user.submit(Site::task("echo last words; exit 42"), {"--follow"});
  CHECK_EXIT(result, 10);
  CHECK_HAS(result.out, "last words");
  CHECK(site.user.field(result.task_id(), "Status") == "Failed");
  CHECK(site.user.field(result.task_id(), "ExitCode") == 42);
}

CONTRACT("each instance has its own variables and log") {
  if (!Site::is_there()) {
    return;
  }
  Site site;
  const std::string id =
      site.user
          .submit(
              Site::task(
                  R"sh(echo "$MLP_TASK_ID $MLP_ROLE $MLP_ROLE_INDEX/$MLP_WORKER_NUM $MLP_WORKER_CPU $RANK [$TEXT]")sh",
                  "Framework: PyTorchDDP\nEnvs: [{Name: TEXT, Value: \"a 'b' $(c)\"}]"),
              {"--set", "TaskRoleSpecs[0].RoleReplicas=2", "--follow"})
          .task_id();
  for (const std::string& name :
       {std::string("worker_1"), std::string("worker-1"), id + "-worker-1"}) {
    CHECK(site.user.run({"logs", "-t", id, "-i", name}).out ==
          id + " WORKER 1/2 2 1 [a 'b' $(c)]\n");
  }
  CHECK(
      site.user.run({"instance", "list", id, "-o", "json", "--format", "Name,State,ExitCode"})
          .out ==
      R"([{"Name":"worker_0","State":"Success","ExitCode":0},{"Name":"worker_1","State":"Success","ExitCode":0}])"
      "\n");
  CHECK_EXIT(site.user.run({"logs", id, "-i", "worker_2"}), 6);
}

CONTRACT("a progress bar shows while it redraws and is one line once the task has ended") {
  if (!Site::is_there()) {
    return;
  }
  Site site;
  const std::string go = site.user.home() / "go";
  const std::string command = R"(printf '\rstep 1\rstep 2'; until [ -e )" + go +
                              R"( ]; do sleep 0.1; done; printf '\rstep 3\n')";
  const std::string id = site.user.submit(Site::task(command)).task_id();
  Process follow = site.user.start({"logs", "-f", id});
  const std::string preview = "ml_task: progress: step 2\n";
  eventually("it is followed", [&] { return follow.out() == preview; });
  CHECK(site.user.run({"logs", id}).out == preview);
  site.user.write("go", "");
  CHECK(follow.wait().out == preview + "\rstep 1\rstep 2\rstep 3\n");
  CHECK(site.user.run({"logs", id}).out == "\rstep 1\rstep 2\rstep 3\n");
}

CONTRACT("a followed task that is retried shows the last lines of the instance that failed") {
  if (!Site::is_there()) {
    return;
  }
  Site site;
  const std::string once = site.user.home() / "once";
  const std::string command =
      "if [ $RANK = 1 ] && mkdir " + once + " 2>/dev/null; then echo Traceback; exit 3; fi";
  const Result result =
      site.user.submit(Site::task(command,
                                  "Framework: PyTorchDDP\nRetryOptions: {EnableRetry: true, "
                                  "MaxRetryTimes: 1, IntervalSeconds: 1, PolicySets: [Failed]}"),
                       {"--set", "TaskRoleSpecs[0].RoleReplicas=2", "--follow"});
  CHECK_EXIT(result, 0);
  const std::string shown = result.out + result.err;
  CHECK_HAS(shown, "| Traceback\n");
  CHECK(shown.find("| Traceback") == shown.rfind("| Traceback"));
}

CONTRACT("one failing instance fails the task and gives its exit code") {
  if (!Site::is_there()) {
    return;
  }
  Site site;
  const Result result =
      site.user.submit(Site::task("if [ $MLP_ROLE_INDEX = 1 ]; then exit 3; fi; sleep 600"),
                       {"--set", "TaskRoleSpecs[0].RoleReplicas=2", "--follow"});
  CHECK_EXIT(result, 10);
  CHECK(site.user.field(result.task_id(), "ExitCode") == 3);
}

CONTRACT("cancel kills a task and is harmless afterwards") {
  if (!Site::is_there()) {
    return;
  }
  Site site;
  site.user.write("task.yaml", Site::task("echo up; sleep 600"));
  Process follower = site.user.start({"submit", "-c", "task.yaml", "--follow"});
  eventually("the task runs", [&] { return contains(follower.out(), "up\n"); });
  const std::string id = site.user.task_ids().at(0);
  CHECK(site.user.field(id, "ExitCode").is_null());
  CHECK(site.user.run({"cancel", id}).out == "cancel success\n");
  CHECK_EXIT(follower.wait(), 11);
  CHECK(site.user.field(id, "Status") == "Killed");
  CHECK_EXIT(site.user.run({"cancel", "--id", id}), 0);
}

CONTRACT("a deadline kills a task") {
  if (!Site::is_there()) {
    return;
  }
  Site site;
  const Result result =
      site.user.submit(Site::task("sleep 600", "ActiveDeadlineSeconds: 1"), {"--follow"});
  CHECK_EXIT(result, 11);
  CHECK_HAS(result.err, "deadline");
}

CONTRACT("an interrupted follow is no success and leaves the task running") {
  if (!Site::is_there()) {
    return;
  }
  Site site;
  site.user.write("task.yaml", Site::task("echo up; sleep 600"));
  Process follower = site.user.start({"submit", "-c", "task.yaml", "--follow"});
  eventually("the task runs", [&] { return contains(follower.out(), "up\n"); });
  const Result result = follower.kill_and_wait(SIGINT);
  CHECK(result.status == 130);
  CHECK_HAS(result.err, "ml_task cancel " + result.task_id());
  CHECK(site.user.field(result.task_id(), "Status") == "Running");
}

CONTRACT("a listing shows unfinished tasks unless asked for more") {
  if (!Site::is_there()) {
    return;
  }
  Site site;
  const std::string ended =
      site.user.submit(Site::task("true"), {"-n", "short", "--follow"}).task_id();
  const std::string running = site.user.submit(Site::task("sleep 600"), {"-n", "long"}).task_id();
  const auto listed = [&](const Strings& options) {
    return site.user.run(Strings{"list", "-o", "json", "--format", "Id=i"} + options).out;
  };
  CHECK(listed({}) == "[{\"i\":\"" + running + "\"}]\n");
  CHECK(listed({"-s", "Success,Failed"}) == "[{\"i\":\"" + ended + "\"}]\n");
  CHECK(listed({"--all", "--name", "hor"}) == "[{\"i\":\"" + ended + "\"}]\n");
  CHECK(listed({"--name", "neither"}) == "[]\n");
  CHECK(site.user.task_ids() == Strings{ended, running});
}

CONTRACT("an unknown id is exit status 6") {
  if (!Site::is_there()) {
    return;
  }
  Site site;
  for (const Strings& command : std::vector<Strings>{{"get"},
                                                     {"logs"},
                                                     {"logs", "-f"},
                                                     {"cancel"},
                                                     {"export"},
                                                     {"wait"},
                                                     {"rerun"},
                                                     {"delete"},
                                                     {"instance", "list"}}) {
    const Result result = site.user.run(command + Strings{"t-20250102030405-abcde"});
    CHECK_EXIT(result, 6);
    CHECK(result.out.empty());
  }
}

CONTRACT("a key stands for one task until that is deleted") {
  if (!Site::is_there()) {
    return;
  }
  Site site;
  const Strings options{"--key", site.user.home(), "--wait"};
  const std::string id = site.user.submit(Site::task("true"), options).task_id();
  CHECK(site.user.submit(Site::task("true"), options).task_id() == id);
  const std::string running = site.user.submit(Site::task("sleep 600")).task_id();
  CHECK_HAS(site.user.run({"delete", running, id}).err, "cancel it first");
  CHECK(site.user.task_ids() == Strings{running});
}

CONTRACT("a dry run creates nothing and shows no secret") {
  if (!Site::is_there()) {
    return;
  }
  Site site;
  site.user.environment["TOKEN"] = "hunter2";
  const Result result =
      site.user.submit(Site::task("echo shown"), {"--dry-run", "--secret-env", "TOKEN"});
  CHECK_EXIT(result, 0);
  CHECK_HAS(result.out, "echo shown");
  CHECK_LACKS(result.out + result.err, "hunter2");
  CHECK(site.user.task_ids().empty());
}

CONTRACT("an export runs again once its secret is supplied") {
  if (!Site::is_there()) {
    return;
  }
  Site site;
  const std::string id =
      site.user
          .submit(Site::task("echo ${#TOKEN}",
                             "Envs: [{Name: TOKEN, Value: hunter2, IsPrivate: true}]"))
          .task_id();
  CHECK(site.user.run({"export", "--task", id, "--config"}).out == id + ".yaml\n");
  CHECK_LACKS(site.user.read(id + ".yaml"), "hunter2");
  const Result refused = site.user.run({"submit", "-c", id + ".yaml"});
  CHECK(refused.status == 2);
  CHECK_HAS(refused.err, "--secret-env TOKEN");
  site.user.environment["TOKEN"] = "four";
  CHECK(site.user.run({"submit", "-c", id + ".yaml", "--secret-env", "TOKEN", "--follow"})
            .out.ends_with("\n\n4\n"));
}

}  // namespace ml_task::test
