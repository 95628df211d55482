// A profile's `ReadOnly` and `MaxGpus`.

#include "tests/support/cluster.hpp"
#include "tests/support/sweeps.hpp"

namespace ml_task::test {
namespace {

struct LimitedUser : Sweeper {
  explicit LimitedUser(const std::string& scenario) : Sweeper(scenario) {
    write(".config/ml_task/config.yaml",
          "Profiles: {viewer: {ReadOnly: true}, agent: {MaxGpus: 3}}\n");
    write("gpu.yaml", task_file("ml.pni2.3xlarge", gpu_queue));
  }

  Result as(const std::string& profile, const Strings& words) {
    return run(Strings{"--profile", profile} + words);
  }
};

const Strings submit_to_gpus{"submit", "-c", "gpu.yaml"};
const Strings sweep_of_five{"sweep",  "run", "-c",      "gpu.yaml",
                            "--name", "s",   "--param", "a=1,2,3,4,5"};

}  // namespace

TEST_CASE("limits: `ReadOnly` refuses every change, before any request") {
  LimitedUser user(endless_tasks);
  const std::string id = user.run(submit_to_gpus).task_id();
  user.write("p.yaml", "Name: p\nSteps: {one: {Task: gpu.yaml}}\n");
  user.write("p/job.sh", "#!/bin/bash\ntrue\n");
  const std::size_t requests = user.server.exchanges().size();
  for (const Strings& words :
       std::vector<Strings>{submit_to_gpus,
                            sweep_of_five,
                            {"cancel", id},
                            {"delete", id},
                            {"update", id, "--priority", "6"},
                            {"rerun", id},
                            {"wait", id, "--cancel-on-exit"},
                            {"wait", id, "--stop-futile-retries"},
                            {"exec", id, "--", "true"},
                            {"forward", id, "8000"},
                            {"run", "-i", "python:3", "--project", "p", "p/job.sh"},
                            {"sbatch", "-i", "python:3", "p/job.sh"},
                            {"pipeline", "run", "p.yaml"},
                            {"pipeline", "cancel", "p"},
                            {"sweep", "cancel", "s"},
                            {"queue", "audit", "--resubmit", "--yes"},
                            {"devbox", "stop", "di-1"},
                            {"doctor", "--live", "--yes"}}) {
    INFO(join(words, " "));
    const Result result = user.as("viewer", words);
    CHECK_EXIT(result, 3);
    CHECK_HAS(result.err, "profile `viewer` has `ReadOnly: true`");
  }
  CHECK(user.server.exchanges().size() == requests);

  for (const Strings& words : std::vector<Strings>{submit_to_gpus + Strings{"--dry-run"},
                                                   sweep_of_five + Strings{"--dry-run"},
                                                   {"cancel", id, "--dry-run"},
                                                   {"validate", "gpu.yaml"},
                                                   {"status"},
                                                   {"list"},
                                                   {"get", id},
                                                   {"logs", id},
                                                   {"why", id},
                                                   {"export", id},
                                                   {"queue", "list"}}) {
    INFO(join(words, " "));
    CHECK_EXIT(user.as("viewer", words), 0);
  }
  CHECK(user.server.creates().size() == 1);
  CHECK(user.field(id, "Status") == "Running");
}

TEST_CASE("limits: `MaxGpus` counts the live tasks of every profile, but spares a key's own") {
  LimitedUser user(endless_tasks);
  const std::string first = user.run(submit_to_gpus + Strings{"--nodes", "2"}).task_id();
  const Strings keyed = submit_to_gpus + Strings{"--key", "k"};
  const std::string second = user.as("agent", keyed).task_id();
  for (const Strings& words : std::vector<Strings>{
           submit_to_gpus, submit_to_gpus + Strings{"--dry-run"}, {"rerun", second}}) {
    const Result result = user.as("agent", words);
    CHECK_EXIT(result, 3);
    CHECK_HAS(result.err, "needs 1 GPU, and the profile's `MaxGpus` is 3");
    CHECK_HAS(result.err, "your other live tasks have 3 GPUs");
  }
  CHECK_EXIT(user.as("agent", keyed + Strings{"--dry-run"}), 0);
  CHECK_HAS(user.as("agent", keyed + Strings{"--dry-run", "--nodes", "4"}).err, "needs 4 GPUs");
  CHECK(user.as("agent", keyed).task_id() == second);
  CHECK(user.server.creates().size() == 2);
  CHECK_EXIT(user.as("agent", {"submit", "-c", "task.yaml"}), 0);

  CHECK_EXIT(user.run({"cancel", first}), 0);
  user.await_status(first, "Killed");
  CHECK_EXIT(user.as("agent", submit_to_gpus + Strings{"--nodes", "3"}), 3);
  CHECK_EXIT(user.as("agent", submit_to_gpus + Strings{"--nodes", "2"}), 0);
}

TEST_CASE("limits: `MaxGpus` counts a task that no listing shows yet") {
  LimitedUser user(endless_tasks + std::string("ListingLag: 1h\n"));
  CHECK_EXIT(user.as("agent", submit_to_gpus + Strings{"--nodes", "3"}), 0);
  CHECK_EXIT(user.as("agent", submit_to_gpus), 3);
  CHECK_HAS(user.as("agent", sweep_of_five + Strings{"--max-concurrent", "1"}).err,
            "your other live tasks have 3 GPUs");
  CHECK(user.server.creates().size() == 1);
}

TEST_CASE("limits: `MaxGpus` counts a trial that no listing shows yet") {
  LimitedUser user(endless_tasks + std::string("ListingLag: 1h\n"));
  CHECK_EXIT(user.as("agent", {"sweep", "run", "-c", "gpu.yaml", "--name", "s", "--param",
                               "a=1,2,3", "--detach"}),
             0);
  CHECK_HAS(user.as("agent", submit_to_gpus).err, "your other live tasks have 3 GPUs");
  CHECK(user.server.creates().size() == 3);
}

TEST_CASE("limits: `MaxGpus` knows a flavor's size with `--no-check`") {
  LimitedUser user(endless_tasks);
  const Strings unchecked = submit_to_gpus + Strings{"--no-check", "--nodes"};
  CHECK_HAS(user.as("agent", unchecked + Strings{"4"}).err, "the task needs 4 GPUs");
  CHECK_EXIT(user.as("agent", unchecked + Strings{"3"}), 0);
  CHECK_EXIT(user.as("agent", {"submit", "-c", "task.yaml", "--no-check"}), 0);
  CHECK_HAS(user.as("agent", sweep_of_five + Strings{"--no-check"}).err, "leave out `--no-check`");
}

TEST_CASE("limits: `MaxGpus` does not count the task that a submit waits for") {
  LimitedUser user("Outcomes: [{StartAfter: 0, RunFor: 3s}]");
  const Strings large = submit_to_gpus + Strings{"--nodes", "3"};
  const std::string first = user.as("agent", large).task_id();
  CHECK_EXIT(user.as("agent", large + Strings{"--after", first, "--dry-run"}), 0);
  CHECK_EXIT(user.as("agent", large + Strings{"--after", first}), 0);
  CHECK(user.field(first, "Status") == "Success");
}

TEST_CASE("limits: a sweep counts with the trials that can be live at once") {
  LimitedUser user(quick_tasks);
  const Result refused = user.as("agent", sweep_of_five);
  CHECK_EXIT(refused, 3);
  CHECK_HAS(refused.err, "the sweep needs 5 GPUs");
  CHECK_HAS(refused.err, "--max-concurrent");
  CHECK(user.server.creates().empty());
  CHECK_EXIT(user.as("agent", sweep_of_five + Strings{"--max-concurrent", "3"}), 0);
  CHECK(user.server.creates().size() == 5);
}

TEST_CASE("limits: a pipeline's steps must each fit, and then take turns") {
  LimitedUser user(endless_tasks);
  user.write("two.yaml", replace_all(user.read("gpu.yaml"), "RoleReplicas: 1", "RoleReplicas: 2"));
  user.write("p.yaml", "Name: p\nSteps: {a: {Task: two.yaml}, b: {Task: two.yaml}}\n");
  const Result refused = user.as("agent", {"pipeline", "run", "p.yaml", "--nodes", "4"});
  CHECK_EXIT(refused, 3);
  CHECK_HAS(refused.err, "step `a` needs 4 GPUs");

  Process run = user.start({"pipeline", "run", "p.yaml", "--profile", "agent"});
  eventually("the first step", [&] { return user.task_ids().size() == 1; });
  CHECK_HAS(run.err(), "wait, to stay within the profile's `MaxGpus`");
  CHECK_EXIT(user.run({"cancel", user.task_ids().front()}), 0);
  eventually("the second step", [&] { return user.task_ids().size() == 2; });
}

TEST_CASE("limits: on slurm, `MaxGpus` counts what options for sbatch ask for") {
  NEEDS_CLUSTER();
  SlurmUser user(Reach::Directly, "MaxGpus: 2");
  user.write("job.sh", "#!/bin/bash\n#SBATCH --hold\ntrue\n");
  const auto sbatch = [&](const std::string& options) {
    return user.shell("ml_task sbatch " + options + " job.sh");
  };
  for (const char* const options :
       {"-G 3", "--ntasks 3 --gpus-per-task 1", "--gres gpu:1 --array 0-2"}) {
    CHECK_HAS(sbatch(options).err, "the task needs 3 GPUs");
  }
  const std::string task = replace_all(task_running("true", "Slurm: {SbatchOptions: [--gpus=4]}"),
                                       "ResourceQueueName: cpu\n", "");
  CHECK_HAS(user.submit(task, {"--no-check"}).err, "the task needs 4 GPUs");
  CHECK_HAS(user.shell("ml_task sweep run -c task.yaml --name s --param a=1,2 --no-check").err,
            "needs 8 GPUs");
  CHECK(user.jobs_in_slurm() == 0);

  CHECK_EXIT(sbatch("-G 2"), 0);
  CHECK_HAS(sbatch("-G 1").err, "your other live tasks have 2 GPUs");

  SlurmUser other(Reach::Directly, "MaxGpus: 2, SbatchOptions: [--gpus=3]");
  CHECK_HAS(other.run({"sbatch", other.write("job.sh", user.read("job.sh"))}).err,
            "the task needs 3 GPUs");
}

}  // namespace ml_task::test
