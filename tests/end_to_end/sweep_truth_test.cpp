// What a sweep says of its trials is the same in every command, and from every machine.

#include "tests/support/cluster.hpp"
#include "tests/support/sweeps.hpp"

namespace ml_task::test {

TEST_CASE("a retried trial keeps the values of all its tries") {
  Sweeper user(R"(
Outcomes:
  - {Tries: 1, StartAfter: 0, RunFor: 0, ExitCode: 1, Log: [acc=0.5]}
  - {Tries: 2, StartAfter: 0, RunFor: 0, ExitCode: 1, Log: [acc=0.9, acc=0.7]}
  - {StartAfter: 0, RunFor: 0, Log: [resumed at the last step]})");
  user.write("task.yaml", task_running("echo ${a}",
                                       "RetryOptions: {EnableRetry: true, MaxRetryTimes: 2, "
                                       "IntervalSeconds: 0, PolicySets: [Failed]}"));
  const Json trials =
      user.run(sweep_run + Strings{"--param", "a=1,11", "--metric", "acc", "-o", "json"}).json();
  for (const Json& trial : trials) {
    CHECK(trial["Metric"] == 0.7);
    CHECK(trial["Steps"] == 3);
  }
  user.shell("rm -r .local/state");
  CHECK(user.status()["Succeeded"] == 2);
  user.shell("rm -r .local/state");
  CHECK(user.run({"sweep", "results", "s", "--metric", "acc", "--use", "best", "-o", "json"})
            .json()[0]["Metric"] == 0.9);
}

TEST_CASE("an early stop is known for one from any home") {
  Sweeper user(R"(
Outcomes:
  - {Name: a-1, StartAfter: 0, RunFor: 0, Log: [acc=0.9]}
  - {StartAfter: 0, RunFor: 0, Forever: true, Log: [acc=0.1]})");
  const Strings command{"sweep",    "run", "sweep.yaml", "--param", "a=1,2",
                        "--metric", "acc", "-o",         "json"};
  user.write("sweep.yaml", "Name: s\nTask: task.yaml\nEarlyStopping: {After: 1, Factor: 2}");
  const Result first = user.run(command);
  CHECK_EXIT(first, 0);
  const Json why = user.run({"why", first.json()[1]["Id"], "-o", "json"}).json();
  CHECK(why["Inferred"][0]["Code"] == "stopped-early");

  user.shell("rm -r .local/state");
  const Result second = user.run(command + Strings{"--retry-failed"});
  CHECK_EXIT(second, 0);
  CHECK(second.json()[1]["Status"] == "EarlyStopped");
  CHECK(user.server.creates().size() == 2);
}

TEST_CASE("slurm: an early stop is known for one from any home") {
  NEEDS_CLUSTER();
  SlurmUser user;
  user.write("task.yaml", replace_all(task_running("echo acc=${a}; test ${a} = 9 || sleep 600"),
                                      "QueueName: cpu", "QueueName: normal"));
  user.write("sweep.yaml", "Name: s\nTask: task.yaml\nEarlyStopping: {After: 1, Factor: 2}");
  const Strings command{"sweep",    "run", "sweep.yaml", "--param", "a=9,1",
                        "--metric", "acc", "-o",         "json"};
  CHECK_EXIT(user.run(command), 0);
  user.shell("rm -r .local/state");
  const Result second = user.run(command);
  CHECK_EXIT(second, 0);
  CHECK(second.json()[1]["Status"] == "EarlyStopped");
  CHECK(user.jobs_in_slurm() == 2);
}

TEST_CASE("after a run with fewer points every command counts the same trials") {
  Sweeper user(
      "Outcomes: [{Name: a-3, StartAfter: 0, RunFor: 0, ExitCode: 1}, {StartAfter: 0, RunFor: 0}]");
  CHECK_EXIT(user.run(sweep_run + Strings{"--param", "a=1..3"}), 10);
  const Result fewer = user.run(sweep_run + Strings{"--param", "a=1,4", "--fail-fast"});
  CHECK_EXIT(fewer, 0);
  CHECK_HAS(fewer.out, "4 of 4 trials done");
  CHECK_HAS(fewer.err, "also has 2 trials from earlier runs");
  CHECK(user.status()["Trials"] == 4);
  CHECK(user.run({"sweep", "results", "s", "-o", "json"}).json().size() == 4);
  CHECK_HAS(user.run({"sweep", "list"}).out, "4 of 4 trials done");
}

TEST_CASE("a sweep's dry run says what the real run would do") {
  Sweeper user(
      "Outcomes: [{Name: a-1, StartAfter: 0, RunFor: 0}, {StartAfter: 0, RunFor: 0, ExitCode: 1}]");
  const Strings command = sweep_run + Strings{"--param", "a=1..3"};
  CHECK_EXIT(user.run(command + Strings{"--detach"}), 0);
  CHECK_EXIT(user.run(Strings{"wait"} + user.task_ids()), 10);
  const std::string journal = user.read(user.journal());
  CHECK_HAS(user.run(command + Strings{"--dry-run"}).out, "3, of which 0 to submit");
  CHECK_HAS(user.run(command + Strings{"--retry-failed", "--dry-run"}).out,
            "3, of which 2 to submit");
  CHECK_EXIT(user.run(command + Strings{"--priority", "6", "--dry-run"}), 2);
  CHECK(user.read(user.journal()) == journal);
  CHECK_EXIT(user.run(command + Strings{"--retry-failed"}), 10);
  CHECK(user.server.creates().size() == 5);
}

TEST_CASE("a private value that the platform quotes is in no message and no journal") {
  Sweeper user(
      "Faults: [{Action: CreateJob, Kind: Deny, Status: 400, Code: InvalidParameter, Message: "
      "'Envs[0] is wrong: planted-secret'}]");
  user.write(
      "task.yaml",
      task_running("echo ${a}", "Envs: [{Name: TOKEN, Value: planted-secret, IsPrivate: true}]"));
  for (const Strings& command : {Strings{"submit", "-c", "task.yaml", "--var", "a=1"},
                                 sweep_run + Strings{"--param", "a=1"}}) {
    const Result result = user.run(command + Strings{"--log-level", "debug"});
    CHECK_HAS(result.err, "Envs[0] is wrong: ***");
    CHECK_LACKS(result.out + result.err, "planted");
  }
  const std::string stored = user.shell("grep -r '' .local .cache").out;
  CHECK_HAS(stored, "is wrong: ***");
  CHECK_LACKS(stored, "planted");
}

}  // namespace ml_task::test
