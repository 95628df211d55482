// The example in examples/long_run, with real PyTorch under torchrun, through every kind of fault.

#include <fmt/core.h>

#include <csignal>

#include "tests/support/cluster.hpp"
#include "util/interrupt.hpp"
#include "util/process.hpp"

namespace ml_task::test {
namespace {

/// Jobs in `urgent` preempt those in `short`, and a requeued job waits for only six seconds.
constexpr const char* preempting_site = R"(s/cred_expire=15/cred_expire=5/
s/^PartitionName=short .*/& PriorityTier=1 GraceTime=30/
$a PartitionName=urgent Nodes=ALL PriorityTier=9
$a PreemptType=preempt/partition_prio
$a PreemptMode=REQUEUE)";

/// The example, with every rank's output in the file `log` too. It takes so long over each step
/// that it cannot finish until the test calls hurry().
class LongRun {
 public:
  explicit LongRun(User& user) : user_(user) {
    user.write("pace", "0.2");
    const std::string addition = fmt::format(
        "\n  --steps 600 --save-every 10 --step-time $(cat {0}/pace) | (trap '' TERM; exec tee -a "
        "{0}/log)\nUserCodePath:",
        user.home().native());
    std::string task = *read_file(source_path("examples/long_run/task.yaml"));
    task = replace_all(task, "\nUserCodePath:", addition);
    task = replace_all(task, "  torchrun ", "  set -o pipefail; torchrun ");
    user.write("task.yaml", replace_all(task, "examples/long_run/train.py",
                                        source_path("examples/long_run/train.py").native()));
  }

  /// Submits it with a client that follows it, and kills that client.
  std::string submit(const Strings& options) {
    Process client = user_.start(Strings{"submit", "-c", "task.yaml", "--follow", "--env",
                                         "TEST_HOME=" + user_.home().string(), "--stall-after",
                                         "15s", "--set", "RetryOptions.IntervalSeconds=1"} +
                                 options);
    eventually("the task exists", [&] { return contains(client.out(), "task_id="); });
    client.kill_and_wait(SIGKILL);
    return user_.task_ids().back();
  }

  /// Waits until the program has started for the `count`th time, and has saved since.
  void await_start(std::size_t count) {
    eventually("it starts", [&] { return pieces().size() >= count; });
    eventually("it saves", [&] { return contains(pieces().at(count - 1), "saved with"); });
  }

  void signal_last_rank(int number) {
    const std::vector<pid_t> ours = processes_with_variable("TEST_HOME=" + user_.home().string());
    for (const pid_t process : processes_with_variable("GROUP_RANK=1")) {
      if (std::ranges::count(ours, process) > 0) {
        kill(process, number);
      }
    }
  }

  void hurry() { user_.write("pace", "0"); }

  /// Checks that no saved step was done twice, and that the weights are an undisturbed run's.
  void check_result(std::size_t min_starts) {
    const Strings all = pieces();
    CHECK(all.size() >= min_starts);
    std::int64_t saved = 0;
    for (const std::string& piece : all) {
      CHECK(std::stoll(piece) >= saved);
      const std::size_t last_save = piece.rfind("saved with ");
      if (last_save != std::string::npos) {
        saved = std::stoll(piece.substr(last_save + std::string("saved with ").size()));
      }
    }
    const std::string weights = all.back().substr(all.back().rfind("finished, with weights"));
    user_.write("log", "");
    CHECK_EXIT(user_.run({"submit", "-c", "task.yaml", "--wait"}), 0);
    CHECK(pieces().size() == 1);
    CHECK(user_.read("log").starts_with("starting with 0 steps"));
    CHECK(user_.read("log").ends_with(weights));
  }

  /// Returns what each start of the program has printed, from its number of steps on.
  [[nodiscard]] Strings pieces() const {
    const std::string log = read_file(user_.home() / "log").value_or("");
    const Strings parts = split(replace_all(log, "starting with ", "\x1f"), '\x1f');
    return parts.empty() ? parts : Strings(parts.begin() + 1, parts.end());
  }

 private:
  User& user_;
};

}  // namespace

TEST_CASE("long run: training on this machine ends with the same weights after every fault") {
  if (!has_program_or_skip("torchrun")) {
    return;
  }
  User user;
  user.environment["ML_TASK_PROFILE"] = "local";
  LongRun run(user);
  // Every try outlasts this deadline, and so needs its continuations.
  const std::string id =
      run.submit({"--set", "ActiveDeadlineSeconds=2,Guard.SignalBefore=1", "--continue", "200"});
  run.await_start(1);
  run.signal_last_rank(SIGSTOP);
  run.await_start(2);
  run.signal_last_rank(SIGKILL);
  run.await_start(3);
  run.hurry();
  // Nothing preempts a task here, but a machine that shuts down sends its supervisors TERM.
  for (const pid_t shell : processes_with_variable("MLP_TASK_ID=" + user.task_ids().back())) {
    user.shell(
        R"(read -r _ _ _ parent _ </proc/$1/stat; grep -qa supervise /proc/$parent/cmdline && kill $parent)",
        {std::to_string(shell)});
  }
  const Result waited = user.run({"wait", id});
  CHECK_EXIT(waited, 0);
  CHECK_HAS(user.run({"why", id}).out, "stalled, with no progress for 15s");
  run.check_result(4);
}

TEST_CASE("long run: training on Slurm ends with the same weights after every fault") {
  NEEDS_CLUSTER();
  const OwnCluster cluster(preempting_site);
  SlurmUser user(Reach::Directly, "", cluster.folder());
  LongRun run(user);
  const std::string id = run.submit({"--set", "Guard.SignalBefore=30"});
  run.await_start(1);
  run.signal_last_rank(SIGSTOP);
  run.await_start(2);
  run.signal_last_rank(SIGKILL);
  run.await_start(3);
  CHECK_EXIT(user.shell("sbatch --wait -p urgent -N3 --exclusive -o /dev/null --wrap 'scontrol "
                        "update TimeLimit=1 JobId='" +
                        id),
             0);
  run.await_start(4);
  run.hurry();
  CHECK_EXIT(user.run({"wait", id}), 0);
  const std::string log = user.run({"logs", id}).out;
  CHECK_HAS(log, "ml_task: guard: stalled, with no progress for 15s");
  CHECK_HAS(log, "told to save with USR1");
  CHECK_HAS(log, "ml_task: try 4\n");
  CHECK_HAS(log, "ml_task: continuation 1 of 10\n");
  INFO(log);
  // The preemption and the time limit have cost no step at all.
  for (const std::size_t stopped : {2, 3}) {
    const std::string next = run.pieces().at(stopped + 1);
    CHECK(run.pieces().at(stopped).ends_with("saved with " + next.substr(0, next.find('\n') + 1)));
  }
  run.check_result(5);
}

}  // namespace ml_task::test
