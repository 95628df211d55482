// Text that users type or that their programs print, through the real binary.

#include "tests/support/mock_server.hpp"

namespace ml_task::test {

TEST_CASE("a warning that is newer than version 0.1.0 does not fail --strict") {
  User user;
  const std::string command = "python train.py --lr ${lr} | tee log\necho done";
  const Result result =
      user.run({"validate", "--strict", user.write("a.yaml", task_running(command))});
  CHECK_EXIT(result, 0);
  CHECK_HAS(result.out, "valid, 3 warnings");
  for (const char* const fix : {"pipefail", "`set -e`", "--var lr=VALUE"}) {
    CHECK_HAS(result.err, fix);
  }
  user.write("a.yaml", task_running(command, "Priorty: 4"));
  CHECK_HAS(user.run({"validate", "--strict", "a.yaml"}).out, "not valid, 1 error, 3 warnings");
  user.write("a.yaml", task_running("set -eo pipefail\n" + command));
  CHECK(user.run({"validate", "a.yaml", "--var", "lr=1"}).out == "a.yaml: valid\n");
}

TEST_CASE("a sweep says what is doubtful in its values and submits nothing if one is unsafe") {
  User user;
  const MockServer server(user, quick_tasks);
  user.write("task.yaml", task_running("echo ${a} $((${b} + 1))"));
  const Strings sweep{"sweep", "run", "-c", "task.yaml", "--name", "s"};
  const Result doubtful = user.run(
      sweep + Strings{"--param", "b=1-5", "--rows", user.write("rows.csv", "a\n5%"), "--dry-run"});
  CHECK_EXIT(doubtful, 0);
  CHECK_HAS(doubtful.err, "`b` gets `1-5` as one value");
  CHECK_HAS(doubtful.err, "rows.csv:2: `a` is `5%`");

  const Result unsafe = user.run(sweep + Strings{"--param", "a=1", "--param", "b=1,`id`"});
  CHECK_EXIT(unsafe, 2);
  CHECK_HAS(unsafe.err, "give a whole number");
  CHECK(user.task_ids().empty());
}

TEST_CASE("a sweep passes lists whole and reads a coloured progress bar") {
  User user;
  const MockServer server(user, "", {"--execute"});
  user.write(
      "task.yaml",
      task_running(R"(printf '\rloss 9.9\r\e[1mloss\e[0m Array(%s)\n' "`echo ${a} | wc -c`")"));
  const Result result = user.run({"sweep", "run", "-c", "task.yaml", "--name", "s", "--param",
                                  "a=[32,32],[8,  8,8]", "--metric", "loss", "-o", "json"});
  CHECK_EXIT(result, 0);
  const Json trials = result.json();
  REQUIRE(trials.size() == 2);
  CHECK(trials[0]["Parameters"]["a"] == "[32,32]");
  CHECK(trials[0]["Metric"] == 8);
  CHECK(trials[1]["Metric"] == 10);
}

}  // namespace ml_task::test
