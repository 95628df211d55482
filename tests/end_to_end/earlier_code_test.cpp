// Keys and sweeps still find the tasks that were submitted under version 1 of the upload rules.
// The hashes here were written by the release that had those rules, so they never change.

#include "tests/support/uploader.hpp"

namespace ml_task::test {
namespace {

constexpr const char* earlier_archive =
    "ba5fcf7d07c7d66f7e587deffced43c5c46a361534c1e6a955d37a410726b807";
constexpr const char* earlier_key_marker = "[ml_task:1:e844adc60c72d254:67da3738afc01f41]";
constexpr const char* earlier_trial_marker = "[ml_task:1:452f0fc50a26f969:9391268ea26dc9d6]";
constexpr const char* earlier_files = ".env .gitignore train.py";
constexpr const char* current_files = ".gitignore dep/log.py logging_setup.py train.py";

/// `earlier` holds what version 1 uploaded from `project`.
constexpr const char* make_folders = R"sh(set -e; umask 022; rm -rf project
  mkdir -p project/dep earlier/dep; cd project
  echo 'print(1)' >train.py; echo 'x = 1' | tee logging_setup.py >dep/log.py
  git init -q; git add train.py logging_setup.py; git -C dep init -q
  echo 'log*' >.gitignore; echo TOKEN=hunter2 >.env
  cp train.py .gitignore .env ../earlier)sh";

const Strings submit{"submit", "task.yaml", "--key", "build-1", "--env-file", "project/.env"};
const Strings sweep{"sweep", "run", "-c", "task.yaml", "--name", "s", "--env-file", "project/.env"};

struct Upgrader : Uploader {
  Upgrader() {
    environment["ML_TASK_SETTLE"] = "300ms";
    write("task.yaml", task_running("echo $a", "UserCodePath: project/"));
    CHECK_EXIT(shell(make_folders), 0);
  }

  /// Makes the very task that the release made for the command, and returns its id.
  std::string run_as_release(const Strings& command, const std::string& marker) {
    const std::string location(trim(run({"upload", "earlier/"}).out));
    CHECK_HAS(location, earlier_archive);
    CHECK_EXIT(run(command + Strings{"--cp", location}), 0);
    REQUIRE(server.creates().at(0)["Description"] == marker);
    return task_ids().front();
  }
  void begin_sweep() { run_as_release(sweep + Strings{"--param", "a=1"}, earlier_trial_marker); }
  std::size_t uploads() const { return server.requests("PutObject").size(); }
};

}  // namespace

TEST_CASE("a key finds its task from the earlier upload rules, but no changed task") {
  if (!has_program_or_skip("git")) {
    return;
  }
  Upgrader user;
  const std::string id = user.run_as_release(submit, earlier_key_marker);
  const Result again = user.run(submit);
  CHECK(again.task_id() == id);
  CHECK_HAS(again.err, "holds `.env`, and lacks `dep/log.py`, `logging_setup.py`");

  CHECK_HAS(user.run(submit + Strings{"--env", "LR=1"}).err, "settings or code differ");
  user.write("project/train.py", "print(2)\n");
  CHECK_HAS(user.run(submit).err, "settings or code differ");
  CHECK(user.task_ids().size() == 1);
  CHECK(user.uploads() == 1);
}

TEST_CASE("an unfinished submit from the earlier upload rules is not made again") {
  if (!has_program_or_skip("git")) {
    return;
  }
  Upgrader user;
  const Strings keyless{"submit", "task.yaml", "--env-file", "project/.env"};
  const std::string location(trim(user.run({"upload", "earlier/"}).out));
  // A submit that cannot print its id leaves its record. The release's had no login.
  CHECK_EXIT(user.shell(R"(ml_task "$@" >/dev/full)", keyless + Strings{"--cp", location}), 1);
  CHECK_EXIT(
      user.shell(R"(sed -i 's/"Login":"[0-9a-f]*",//' .local/state/ml_task/submits/unsettled/*)"),
      0);
  const std::string first = user.task_ids().at(0);
  CHECK(user.run(keyless).task_id() == first);
  CHECK(user.run(keyless).task_id() != first);
}

TEST_CASE("a sweep from the earlier upload rules carries on with the code that it stored") {
  if (!has_program_or_skip("git")) {
    return;
  }
  Upgrader user;
  user.begin_sweep();
  const Result finished = user.run(sweep + Strings{"--param", "a=1"});
  CHECK_EXIT(finished, 0);
  CHECK_LACKS(finished.err, "warning");
  CHECK_EXIT(user.run(sweep + Strings{"--param", "a=1", "--retry-failed"}), 0);
  for (const char* const values : {"a=1,2", "a=1,2,3"}) {
    const Result result = user.run(sweep + Strings{"--param", values});
    CHECK_EXIT(result, 0);
    CHECK_HAS(result.err, "the remaining trials get that code too");
    CHECK(user.files_of_task(user.task_ids().back()) == earlier_files);
  }
  CHECK(user.task_ids().size() == 3);
  CHECK(user.uploads() == 1);

  CHECK_HAS(user.run(sweep + Strings{"--param", "a=1..4", "--env", "LR=1"}).err, "has changed");
  user.write("project/train.py", "print(2)\n");
  CHECK_HAS(user.run(sweep + Strings{"--param", "a=1..3"}).err, "has changed");
  CHECK_EXIT(user.run(sweep + Strings{"--param", "a=1..4", "--accept-changes"}), 0);
  CHECK(user.files_of_task(user.task_ids().back()) == current_files);
}

TEST_CASE("a sweep whose earlier archive is gone carries on without uploading its secrets again") {
  if (!has_program_or_skip("git")) {
    return;
  }
  Upgrader user;
  user.begin_sweep();
  CHECK_EXIT(user.shell("find mock/state/storage -name code.tar.gz -delete"), 0);

  user.write("project/train.py", "print(2)\n");
  CHECK_HAS(user.run(sweep + Strings{"--param", "a=1,2"}).err, "no longer where it was stored");
  user.write("project/train.py", "print(1)\n");
  const Result result = user.run(sweep + Strings{"--param", "a=1,2"});
  CHECK_EXIT(result, 0);
  CHECK_HAS(result.err, "no longer stored");
  CHECK(user.files_of_task(user.task_ids().back()) == current_files);
}

}  // namespace ml_task::test
