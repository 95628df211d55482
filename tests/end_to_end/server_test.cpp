#include <csignal>

#include "tests/support/mock_server.hpp"

namespace ml_task::test {

TEST_CASE("the server runs no command unless asked to") {
  User user;
  const MockServer server(user, quick_tasks);
  CHECK_EXIT(user.submit(task_running("touch $HOME/ran"), {"--follow"}), 0);
  CHECK_FALSE(path_exists(user.home() / "ran"));
}

TEST_CASE("the server keeps its tasks and keys through a kill") {
  User user;
  MockServer server(user, endless_tasks);
  const std::string id = user.submit(task_running("true")).task_id();
  user.await_status(id, "Running");
  const std::string secret = user.environment["VOLC_SECRETKEY"];
  server.stop(SIGKILL);
  CHECK_EXIT(user.run({"get", id}), 5);
  server.start();
  CHECK(user.environment["VOLC_SECRETKEY"] == secret);
  CHECK(user.field(id, "Status") == "Running");
  CHECK(user.run({"logs", id}).out == "started\n");
  CHECK(user.shell("find mock/state mock/env mock/trace -perm /077").out.empty());
}

TEST_CASE("a second server cannot take a port or a state that is in use") {
  User user;
  const MockServer server(user);
  const std::string port = split(user.environment["ML_TASK_ENDPOINT"], ':').back();
  CHECK_HAS(user.run({"mock", "serve", "--state", "second", "--port", port}).err,
            "Address already in use");
  CHECK_HAS(user.run({"mock", "serve", "--state", "mock/state"}).err, "another server is using");
  CHECK(user.run({"mock", "status", "--state", "mock/state", "-o", "json"}).json()[0]["Endpoint"] ==
        "http://127.0.0.1:" + port);
  CHECK_EXIT(user.run({"mock", "stop", "--state", "mock/state"}), 0);
  CHECK_EXIT(user.run({"mock", "status", "--state", "mock/state"}), 5);
}

TEST_CASE("a scenario with a misspelt key is refused") {
  User user;
  const Result result =
      user.run({"mock", "serve", "--scenario", user.write("scenario.yaml", "Fault: []")});
  CHECK(result.status == 2);
  CHECK_HAS(result.err, "`Faults`");
}

TEST_CASE("state of a later version is left alone") {
  User user;
  user.write("state/server.json", R"({"Version": 2})");
  CHECK_HAS(user.run({"mock", "serve", "--state", "state"}).err, "upgrade ml_task");
  CHECK(user.read("state/server.json") == R"({"Version": 2})");
}

TEST_CASE("a waiting task of higher priority starts first") {
  User user;
  const MockServer server(user, std::string(endless_tasks) +
                                    "Queues: [{Id: q-1, Name: cpu, Quota: {CPU: 2, Memory: 8}}]");
  const std::string first = user.submit(task_running("true")).task_id();
  user.await_status(first, "Running");
  const std::string low = user.submit(task_running("true", "Priority: 2")).task_id();
  const std::string high = user.submit(task_running("true", "Priority: 6")).task_id();
  user.run({"cancel", first});
  user.await_status(high, "Running");
  CHECK(user.field(low, "Status") == "Queue");
  user.run({"cancel", low});
  CHECK(user.field(low, "Status") == "Killed");
}

TEST_CASE("a failed task is retried as a new one until it succeeds") {
  User user;
  const MockServer server(user,
                          "Outcomes: [{Tries: 2, StartAfter: 0, RunFor: 0, Cause: OutOfMemory}, "
                          "{StartAfter: 0, RunFor: 0}]");
  const std::string first =
      user.submit(task_running("true",
                               "RetryOptions: {EnableRetry: true, MaxRetryTimes: 5, "
                               "IntervalSeconds: 0, PolicySets: [Failed]}"))
          .task_id();
  eventually("there are three tries", [&] { return user.task_ids().size() == 3; });
  const std::string last = user.task_ids().back();
  user.await_status(last, "Success");
  CHECK(user.field(first, "LatestRetry") == last);
  CHECK(user.field(last, "RetryOf") == first);
  CHECK_HAS(user.field(first, "Reason").get<std::string>(), "PodOOMKilled");
}

TEST_CASE("a task that is kept after its end counts as ended and holds its quota") {
  User user;
  const MockServer server(user, std::string(quick_tasks) +
                                    "Queues: [{Id: q-1, Name: cpu, Quota: {CPU: 2, Memory: 8}}]");
  const Result held = user.submit(task_running("true", "DelayExitTimeSeconds: 1h"), {"--follow"});
  CHECK_EXIT(held, 0);
  CHECK(user.field(held.task_id(), "Status") == "SuccessHolding");
  const Result next = user.submit(task_running("true"));
  CHECK_HAS(next.err, "will wait");
  user.run({"cancel", held.task_id()});
  user.await_status(next.task_id(), "Success");
  CHECK(user.field(held.task_id(), "Status") == "Success");
}

}  // namespace ml_task::test
