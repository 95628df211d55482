// A task's folder on Slurm: its record when that cannot be read, and its secrets.

#include <fmt/core.h>

#include "tests/support/cluster.hpp"
#include "tests/support/mock_server.hpp"

namespace ml_task::test {
namespace {

bool has_secrets(const User& user, const std::string& id) {
  return path_exists(user.home() / "work dir/jobs" / id / "secrets");
}

std::string submit_script(User& user, const std::string& script, const Strings& options) {
  user.environment["TOKEN"] = "hunter2";
  user.write("job.sh", "#!/bin/bash\n#SBATCH --mem=100M\n" + script + '\n');
  const Result result =
      user.run(Strings{"sbatch", "job.sh", "--parsable", "--secret-env", "TOKEN"} + options);
  return std::string(trim(result.out));
}

}  // namespace

TEST_CASE("slurm: a record that cannot be read is not taken for no task") {
  NEEDS_CLUSTER();
  SlurmUser user;
  const std::string id = user.submit(task_running("true"), {"--wait"}).task_id();
  // Slurm has never had this id, which is as if it had forgotten the job.
  const std::string forgotten = "60000001";
  for (const auto& [damage, reason] : std::vector<std::pair<std::string, std::string>>{
           {"rm record; mkdir record", "/record: Is a directory"},
           {"rm state; ln -s state state", "/state: Too many levels"},
           {": >record", "/record is damaged"},
           {"truncate -s 20 record", "/record is damaged"}}) {
    INFO(damage);
    CHECK_EXIT(user.shell("cd 'work dir/jobs'; rm -rf $2; cp -r $1/ $2; cd $2; " + damage,
                          {id, forgotten}),
               0);
    for (const char* const command : {"get", "wait", "logs", "delete"}) {
      const Result result = user.run({command, forgotten});
      CHECK_EXIT(result, 1);
      CHECK_HAS(result.err, forgotten + reason);
    }
    const Result listing = user.run({"list", "--all"});
    CHECK_EXIT(listing, 0);
    CHECK_HAS(listing.out, id);
    CHECK_HAS(listing.out, forgotten);
    CHECK_HAS(listing.out, "Unknown");
    CHECK_LACKS(user.run({"list", "--all", "--name", "example"}).out, forgotten);
  }
  CHECK_EXIT(user.run({"get", "60000002"}), 6);

  CHECK_EXIT(user.shell(": >'work dir/jobs'/$1/record", {id}), 0);
  CHECK(user.field(id, "Status") == "Success");
  CHECK_HAS(user.run({"delete", id}).err, "its record cannot be read");
}

TEST_CASE("slurm: a batch script's secrets go when it can no longer need them") {
  NEEDS_CLUSTER();
  SlurmUser user;
  const std::string failed = submit_script(user, "exit 3", {"--wait"});
  CHECK(user.field(failed, "ExitCode") == 3);
  CHECK_FALSE(has_secrets(user, failed));

  const std::string array =
      submit_script(user, "#SBATCH --array=1-3%1\necho $TOKEN >>~/seen", {"--wait"});
  CHECK(user.read("seen") == "hunter2\nhunter2\nhunter2\n");
  CHECK_FALSE(has_secrets(user, array));

  const std::string requeued =
      submit_script(user, "#SBATCH --requeue\nscontrol requeue $SLURM_JOB_ID", {});
  eventually("it waits to run again", [&] {
    return user.slurm_says(requeued, "Restarts") == "1" &&
           user.slurm_says(requeued, "JobState") == "PENDING";
  });
  CHECK(has_secrets(user, requeued));
  CHECK_EXIT(user.run({"cancel", requeued}), 0);
  CHECK_FALSE(has_secrets(user, requeued));
}

TEST_CASE("slurm: a private value that a refusal quotes is masked") {
  NEEDS_CLUSTER();
  SlurmUser user;
  const Path sbatch = user.write("../bin/sbatch",
                                 "#!/bin/bash\n{ cat secrets; . ./secrets; echo \"sbatch: error: "
                                 "bad value $TOKEN\"; } >&2; exit 1\n");
  std::filesystem::permissions(sbatch, std::filesystem::perms::owner_all);
  user.write("task.yaml", task_running("echo $a"));
  for (const char* const value :
       {"hunter2", "it's hunter2", "one hunter2\ntwo hunter2\nhunter2!"}) {
    user.environment["TOKEN"] = value;
    for (const Strings& command : std::vector<Strings>{
             {"submit", "task.yaml"},
             {"sweep", "run", "-c", "task.yaml", "--name", "s", "--param", "a=1,2"}}) {
      const Result result = user.run(command + Strings{"--secret-env", "TOKEN"});
      CHECK_HAS(result.out + result.err, "bad value ***");
      CHECK_LACKS(result.out + result.err, "hunter2");
    }
  }
  CHECK(user.shell("grep -r hunter2 .local 'work dir'").out.empty());
}

}  // namespace ml_task::test
