// `Guard.Continue` on a real cluster, where a run is requeued at its time limit.

#include <fmt/core.h>

#include "tests/support/cluster.hpp"
#include "util/interrupt.hpp"

namespace ml_task::test {
namespace {

/// A requeued job waits for only six seconds. The partition `minute` stops a job after one.
constexpr const char* quick_site = R"(s/cred_expire=15/cred_expire=5/
s/^KillWait=.*/KillWait=10/
$a PartitionName=minute Nodes=ALL MaxTime=1)";

class ContinuedRuns {
 public:
  /// The command starts in the home folder. `start` is how often it has started, and `mark` is
  /// a path of the run's own.
  std::string submit(const std::string& name, const std::string& command, const std::string& more,
                     const Strings& options = {}) {
    const std::string task = fmt::format(
        R"(TaskName: {0}
ImageUrl: none
Entrypoint: |
  cd {1}; mark={0}; echo "$ML_TASK_RUN $ML_TASK_OUTPUT_DIR $TOKEN" >>{0}; start=$(wc -l <{0})
  {2}
TaskRoleSpecs: [{{RoleName: worker, RoleReplicas: 1, Flavor: custom, ResourceSpec: {{CPU: 1, Memory: 1}}}}]
{3})",
        name, user.home().native(), command, more);
    user.environment["TOKEN"] = "abcdefgh";
    return user.submit(task, options + Strings{"--secret-env", "TOKEN"}).task_id();
  }

  /// Checks that every start saw the same variables, and returns how many there were.
  std::size_t count_starts(const std::string& name) const {
    const Strings starts = split(trim(user.read(name)), '\n');
    CHECK(std::ranges::count(starts, starts.front()) == std::ssize(starts));
    CHECK(starts.front().ends_with("/output abcdefgh"));
    return starts.size();
  }

  std::string first_cause(const std::string& id) {
    return user.run({"why", id, "-o", "json"}).json()["Inferred"][0]["Code"];
  }

  OwnCluster cluster{quick_site};
  SlurmUser user{Reach::Directly, "", cluster.folder()};
};

constexpr const char* idle = "while true; do sleep 0.1; done";

}  // namespace

TEST_CASE("slurm: a run goes on after its time limit as often as Continue allows") {
  NEEDS_CLUSTER();
  ContinuedRuns runs;
  const std::string saves = "trap 'echo saved $start; exit 0' TERM; ";
  const std::string warned =
      runs.submit("warned", saves + "[ $start != 3 ] || exit 0; " + idle,
                  "ActiveDeadlineSeconds: 1h\nGuard: {SignalBefore: 3592, Continue: 5}");
  const std::string unwarned = runs.submit(
      "unwarned", "trap 'sleep 2; echo saved $start; exit 0' TERM; " + std::string(idle),
      "ActiveDeadlineSeconds: 8", {"--continue", "2"});
  const std::string mpi = runs.submit(
      "mpi", saves + "[ $start != 2 ] || exit 0; " + idle,
      "Framework: MPI\nActiveDeadlineSeconds: 1h\nGuard: {SignalBefore: 3592, Continue: 1}");
  const std::string partition = runs.submit("partition", "[ $start != 2 ] || exit 0; sleep 600",
                                            "ResourceQueueName: minute\nGuard: {Continue: 1}");
  // `timeout` leaves the process group that Slurm signals.
  const std::string wrapped = runs.submit("wrapped",
                                          "[ $start != 2 ] || exec test -e $mark.saved; "
                                          "timeout 1h bash -c \"trap 'trap : TERM; sleep 2; touch "
                                          "$mark.saved; exit' TERM; sleep 600 & wait\"; echo after",
                                          "ActiveDeadlineSeconds: 8\nGuard: {Continue: 1}");
  // A failure uses up a retry, and a time limit does not.
  const std::string mixed =
      runs.submit("mixed", "case $start in 1 | 3) sleep 600 ;; 2) exit 5 ;; esac",
                  "ActiveDeadlineSeconds: 8\nGuard: {Continue: 2}\nRetryOptions: {EnableRetry: "
                  "true, MaxRetryTimes: 1, PolicySets: [Failed]}");
  const std::string failing =
      runs.submit("failing", "exit 5", "ActiveDeadlineSeconds: 1h\nGuard: {Continue: 2}");

  const Result followed = runs.user.run({"logs", "-f", "--exit-status", warned});
  CHECK_EXIT(followed, 0);
  CHECK_HAS(followed.out, "saved 2\n");
  CHECK_HAS(followed.out, "ml_task: continuation 2 of 5\n");
  CHECK_EXIT(runs.user.run({"wait", mpi, partition, mixed, wrapped}), 0);
  CHECK_EXIT(runs.user.run({"wait", failing}), 10);
  CHECK_EXIT(runs.user.run({"wait", unwarned}), 11);
  CHECK(runs.first_cause(unwarned) == "deadline");
  for (const char* const line : {"saved 1\n", "saved 2\n", "saved 3\n"}) {
    CHECK_HAS(runs.user.run({"logs", unwarned}).out, line);
  }
  CHECK(runs.count_starts("warned") == 3);
  CHECK(runs.count_starts("unwarned") == 3);
  CHECK(runs.count_starts("mpi") == 2);
  CHECK(runs.count_starts("partition") == 2);
  CHECK(runs.count_starts("mixed") == 4);
  CHECK(runs.count_starts("failing") == 1);
}

TEST_CASE("slurm: a program's own requeue counts against Continue") {
  NEEDS_CLUSTER();
  ContinuedRuns runs;
  const std::string retries =
      "\nRetryOptions: {EnableRetry: true, MaxRetryTimes: 3, PolicySets: [Failed]}";
  // As Lightning does, it carries on after it has asked.
  const std::string command = "trap 'scontrol requeue $SLURM_JOB_ID' USR1; " + std::string(idle);
  const std::string limits =
      "ActiveDeadlineSeconds: 15\nGuard: {SignalBefore: 7, Signal: USR1, Continue: 1}";
  const std::string asked = runs.submit("asked", command, limits);
  const std::string unasked = runs.submit("unasked", "scontrol requeue $SLURM_JOB_ID; sleep 600",
                                          "Guard: {Continue: 2}" + retries);
  for (const std::string& id : {asked, unasked}) {
    CHECK_EXIT(runs.user.run({"wait", id}), 11);
    CHECK(runs.first_cause(id) == "deadline");
  }
  CHECK(runs.count_starts("asked") == 2);
  CHECK(runs.count_starts("unasked") == 3);
}

TEST_CASE("slurm: a cancelled run never comes back") {
  NEEDS_CLUSTER();
  ContinuedRuns runs;
  const std::string limits =
      "ActiveDeadlineSeconds: 1h\nGuard: {SignalBefore: 3592, Signal: USR1, Continue: 5}";
  const std::string saves =
      "trap 'touch $mark.saving; sleep 600' USR1; trap 'exit 0' TERM; " + std::string(idle);
  const std::string by_us = runs.submit("by_us", saves, limits);
  const std::string by_hand = runs.submit("by_hand", saves, limits);
  // This one answers the cancel with a requeue of its own.
  const std::string stubborn = runs.submit(
      "stubborn",
      "trap 'scontrol requeue $SLURM_JOB_ID; exit' TERM; touch $mark.saving; " + std::string(idle),
      "Guard: {Continue: 5}");
  const std::string stubborn_by_hand = runs.submit(
      "stubborn_by_hand",
      "trap 'scontrol requeue $SLURM_JOB_ID; exit' TERM; touch $mark.saving; " + std::string(idle),
      "Guard: {Continue: 5}");
  for (const std::string name : {"by_us", "by_hand", "stubborn", "stubborn_by_hand"}) {
    eventually(name + " saves", [&] { return path_exists(runs.user.home() / (name + ".saving")); });
  }
  CHECK_EXIT(runs.user.run({"cancel", by_us, stubborn}), 0);
  CHECK_EXIT(runs.user.shell("scancel " + by_hand + ' ' + stubborn_by_hand), 0);
  eventually("Slurm has none of them",
             [&] { return runs.user.jobs_in_slurm(/*are_live=*/true) == 0; });
  for (const std::string& id : {by_us, by_hand, stubborn, stubborn_by_hand}) {
    CHECK_EXIT(runs.user.run({"wait", id}), 11);
    CHECK(runs.first_cause(id) == "cancelled");
  }
  for (const std::string name : {"by_us", "by_hand", "stubborn", "stubborn_by_hand"}) {
    CHECK(runs.count_starts(name) == 1);
  }
}

TEST_CASE("slurm: a run goes on even if Slurm does not answer for a while") {
  NEEDS_CLUSTER();
  ContinuedRuns runs;
  // Only the third question about the time left gets an answer.
  const Path squeue = runs.user.write("../bin/squeue", fmt::format(R"(#!/bin/bash
[[ $* != *TimeLeft* ]] || {{ echo >>{0}/asked; [[ $(wc -l <{0}/asked) == 3 ]]; }} || exit 1
exec /usr/bin/squeue "$@"
)",
                                                                   runs.user.home().native()));
  std::filesystem::permissions(squeue, std::filesystem::perms::owner_all);
  const std::string id = runs.submit("busy", "[ $start != 2 ] || exit 0; sleep 600",
                                     "ResourceQueueName: minute\nGuard: {Continue: 1}");
  CHECK_EXIT(runs.user.run({"wait", id}), 0);
  CHECK(runs.user.read("asked").size() > 3);
}

TEST_CASE("slurm: each trial of a job array is continued by itself") {
  NEEDS_CLUSTER();
  ContinuedRuns runs;
  runs.user.write("task.yaml", R"(TaskName: trial
ImageUrl: none
Entrypoint: echo >>starts; [ $(wc -l <starts) -le $pieces ] || exit 0; sleep 600
ActiveDeadlineSeconds: 8
TaskRoleSpecs: [{RoleName: worker, RoleReplicas: 1, Flavor: custom, ResourceSpec: {CPU: 1, Memory: 1}}]
)");
  CHECK_EXIT(runs.user.run({"sweep", "run", "-c", "task.yaml", "--name", "s", "--param",
                            "pieces=0,1,2", "--continue", "1", "--detach"}),
             0);
  Strings ids = runs.user.task_ids();
  std::ranges::sort(ids);
  REQUIRE(ids.size() == 3);
  CHECK_HAS(ids[2], "_2");
  CHECK_EXIT(runs.user.run({"wait", ids[0], ids[1]}), 0);
  CHECK_EXIT(runs.user.run({"wait", ids[2]}), 11);
  CHECK_HAS(runs.user.run({"logs", ids[2]}).out, "continuation 1 of 1");
}

}  // namespace ml_task::test
