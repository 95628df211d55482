// What a task writes is fetched, and outlives `delete`, wherever it wrote it.

#include <fmt/core.h>

#include "tests/support/cluster.hpp"
#include "tests/support/mock_server.hpp"

namespace ml_task::test {
namespace {

struct OwnMachine : User {
  OwnMachine() { environment["ML_TASK_PROFILE"] = "local"; }
};

/// Each file as `path=content`, and each link as `path->target`.
std::string contents(User& user, const std::string& folder) {
  const Result result =
      user.shell(R"sh(cd "$1" && find . ! -type d -printf '%P\0' | LC_ALL=C sort -z |
    while IFS= read -rd '' name; do
      if [[ -L ./$name ]]; then printf '%s ' "$name->$(readlink "./$name")"; else printf '%s ' "$name=$(<"./$name")"; fi
    done)sh",
                 {folder});
  CHECK_EXIT(result, 0);
  return std::string(trim(result.out));
}

std::string fetched(User& user, const std::string& id) {
  CHECK_EXIT(user.shell("rm -rf fetched; ml_task fetch $1 --to fetched", {id}), 0);
  return contents(user, "fetched");
}

/// What is in the folder that the messages name.
std::string kept(User& user, const Result& result) {
  const std::string words = "are kept in ";
  const std::size_t start = result.err.find(words);
  REQUIRE_MESSAGE(start != std::string::npos, result.err);
  return contents(user, split(result.err.substr(start + words.size()), '\n').front());
}

void check_fetched_and_kept(User& user, const std::string& id, const std::string& expected) {
  CHECK(fetched(user, id) == expected);
  const Result deleted = user.run({"delete", id});
  CHECK(deleted.out == "delete success\n");
  CHECK(kept(user, deleted) == expected);
}

void check_files_in_code(User& user) {
  for (const char* const name : {"same.py", "edited.txt", "sub/same.py"}) {
    user.write(std::string("project/") + name, "uploaded");
  }
  CHECK_EXIT(user.shell("ln -s same.py project/link.py"), 0);
  const char* const command = R"sh(set -e
    mkdir -p checkpoints __pycache__ both linked; echo 1 >checkpoints/1.pt; ln -s ./1.pt checkpoints/last
    echo 2 >edited.txt; echo 3 >__pycache__/x.pyc; echo 4 >$'-a \\n*\n$(b)'; echo 5 >old; touch -d 1999-01-01 old
    echo code | tee clash both/file equal linked/file
    cd "$ML_TASK_OUTPUT_DIR"; echo output | tee clash both; echo code >equal; ln -s ../code/linked linked
    exit 1)sh";
  const Result result = user.submit(task_running(command, "UserCodePath: project/"), {"--wait"});
  CHECK_EXIT(result, 10);
  const std::string id = split(split(result.out, '=').back(), '\n').front();
  const Result fetch = user.run({"fetch", id, "-o", "json"});
  CHECK(fetch.json()["Files"] == 12);
  CHECK_HAS(fetch.err, "are under ml_task-from-");
  const std::string aside(trim(user.shell("cd $1_output; echo ml_task-from-*", {id}).out));
  check_fetched_and_kept(
      user, id,
      fmt::format("-a \\n*\n$(b)=4 both=output checkpoints/1.pt=1 checkpoints/last->./1.pt "
                  "clash=output edited.txt=2 equal=code linked->../code/linked {0}/both/file=code "
                  "{0}/clash=code {0}/linked/file=code old=5",
                  aside));
}

void check_nothing_written(User& user) {
  user.write("project/a.py", "");
  user.environment["TOKEN"] = "hunter2";
  const std::string id = user.submit(task_running("echo log", "UserCodePath: project/"),
                                     {"--wait", "--secret-env", "TOKEN"})
                             .task_id();
  CHECK_HAS(user.run({"fetch", id}).err, "wrote nothing");
  const Result deleted = user.run({"delete", id});
  CHECK_EXIT(deleted, 0);
  CHECK(deleted.err.empty());
}

void check_cancelled(User& user) {
  const Path sign = user.home() / "written";
  user.write("project/a.py", "");
  const std::string id = user.submit(task_running("echo 1 >model; touch \"$SIGN\"; sleep 600",
                                                  "UserCodePath: project/"),
                                     {"--env", "SIGN=" + sign.string()})
                             .task_id();
  eventually("it has written", [&] { return path_exists(sign); });
  CHECK(fetched(user, id) == "model=1");
  CHECK_HAS(user.run({"delete", id}).err, "cancel it first");
  CHECK_EXIT(user.shell("ml_task cancel $1; ml_task wait $1", {id}), 11);
  check_fetched_and_kept(user, id, "model=1");
}

}  // namespace

TEST_CASE("local: files in the copy of the code are fetched and kept") {
  OwnMachine user;
  check_files_in_code(user);
  check_nothing_written(user);
  check_cancelled(user);
}

TEST_CASE("slurm: files in the copy of the code are fetched and kept") {
  NEEDS_CLUSTER();
  SlurmUser user(Reach::OverSsh);
  check_files_in_code(user);
  check_nothing_written(user);
  check_cancelled(user);
}

TEST_CASE("local: the files of a task without code and of a batch script are fetched and kept") {
  OwnMachine user;
  check_fetched_and_kept(user, user.submit(task_running("echo 1 >model"), {"--wait"}).task_id(),
                         "model=1");
  user.write("job.sh", "#!/bin/bash\n#SBATCH -p cpu\necho 2 >model\n");
  check_fetched_and_kept(user, user.run({"sbatch", "job.sh", "--wait"}).task_id(), "model=2");
}

TEST_CASE("local: no instance or try overwrites another's file") {
  OwnMachine user;
  user.write("project/a.py", "");
  const std::string ranks =
      user.submit(task_running("echo $MLP_ROLE_INDEX | tee log rank$MLP_ROLE_INDEX; echo x >same",
                               "UserCodePath: project/\nFramework: PyTorchDDP"),
                  {"--wait", "--set", "TaskRoleSpecs[0].RoleReplicas=2"})
          .task_id();
  check_fetched_and_kept(user, ranks, "log=0 ml_task-from-worker-1/log=1 rank0=0 rank1=1 same=x");

  const std::string first =
      user.submit(task_running("if mkdir ~/tried; then echo 1 >model; exit 1; fi; echo 2 >model",
                               "RetryOptions: {EnableRetry: true, MaxRetryTimes: 1, "
                               "IntervalSeconds: 1, PolicySets: [Failed]}"),
                  {"--wait"})
          .task_id();
  check_fetched_and_kept(user, first, fmt::format("ml_task-from-{}-work/model=1 model=2", first));
}

TEST_CASE("run --rm says where the script's files are kept") {
  OwnMachine user;
  user.write("project/train.py", R"py(import os
open("model", "w").write("code")
open(os.environ["ML_TASK_OUTPUT_DIR"] + "/model", "w").write("output"))py");
  const Result result = user.shell("cd project; ml_task run train.py --rm");
  CHECK_EXIT(result, 0);
  CHECK(kept(user, result) == "ml_task-from-worker-0/model=code model=output");
  CHECK(user.task_ids().empty());
}

TEST_CASE("slurm: a batch script's files are fetched and kept") {
  NEEDS_CLUSTER();
  SlurmUser user;
  user.environment["TOKEN"] = "hunter2";
  user.write("project/a.py", "");
  const std::string script = "#!/bin/bash\nmkdir -p logs; echo 1 | tee model logs/events\n";
  user.write("job.sh", script);
  const Strings options{"--wait", "--secret-env", "TOKEN"};
  check_fetched_and_kept(
      user, user.run(Strings{"sbatch", "job.sh", "--cp", "project/"} + options).task_id(),
      "logs/events=1 model=1");
  // Without code, a task that is a batch script starts among the back end's own files.
  check_fetched_and_kept(
      user,
      user.submit(task_running(script, "Framework: Slurm"), options + Strings{"--queue", "short"})
          .task_id(),
      "logs/events=1 model=1");
}

TEST_CASE("a task is not deleted if its files cannot be kept") {
  OwnMachine user;
  const std::string id =
      user.submit(task_running(
                      R"(echo 1 >model; rmdir "$ML_TASK_OUTPUT_DIR"; : >"$ML_TASK_OUTPUT_DIR")"),
                  {"--wait"})
          .task_id();
  const Result deleted = user.run({"delete", id});
  CHECK_EXIT(deleted, 1);
  CHECK_HAS(deleted.err, "so it is not deleted");
  CHECK(fetched(user, id) == "model=1");
}

}  // namespace ml_task::test
