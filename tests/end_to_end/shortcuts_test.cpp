// What makes commands fast must not change their results.

#include <fmt/core.h>

#include <set>

#include "backends/volc/backend.hpp"
#include "tests/support/mock_server.hpp"
#include "util/interrupt.hpp"

namespace ml_task::test {

TEST_CASE("a second submit is one request and a cache never refuses or hides a wait") {
  User user;
  const MockServer server(user, endless_tasks);
  const std::string task = task_file("{Family: ml.pni2, CPU: 13, Memory: 234, GPUNum: 1}", "gpu");
  const auto requests_of = [&](const std::string& text, const Strings& options, int status) {
    const std::size_t before = server.exchanges().size();
    CHECK_EXIT(user.submit(text, options), status);
    return server.exchanges().size() - before;
  };
  CHECK(requests_of(task, {}, 0) == 6);
  CHECK(requests_of(task, {}, 0) == 1);
  CHECK(server.creates().at(0)["ResourceConfig"] == server.creates().at(1)["ResourceConfig"]);
  user.await_status(user.task_ids().back(), "Running");
  CHECK(requests_of(task, {"--dry-run"}, 0) >= 5);
  CHECK(requests_of(replace_all(task, "CPU: 13", "CPU: 14"), {}, 3) == 5);

  const int free =
      user.submit(task, {"--dry-run", "-o", "json"}).json()["Free"]["GPUs"]["Tesla-A100-80G"];
  CHECK_LACKS(
      user.submit(task, {"--set", fmt::format("TaskRoleSpecs[0].RoleReplicas={}", free)}).err,
      "wait");
  user.await_status(user.task_ids().back(), "Running");
  CHECK_HAS(user.submit(task).err, "wait");

  for (const char* const damage :
       {"truncate -s 50 .cache/ml_task/queues/*", "rm -r .cache; touch .cache"}) {
    user.shell(damage);
    CHECK(requests_of(task, {}, 0) == 6);
  }
}

TEST_CASE("a remembered hash of code gives way to any change") {
  User user;
  const MockServer server(user);
  user.shell("mkdir -p code/a; echo one >code/a/f; echo x >code/g; ln -s g code/l");
  const auto location = [&](const Strings& more = {}) {
    return user.run(Strings{"upload", "code/", "--dry-run", "-o", "json"} + more)
        .json()["Location"];
  };
  for (const char* const change :
       {"cp -p code/a/f old; echo two >code/a/f; touch -r old code/a/f", "chmod +x code/g",
        "ln -sf a code/l", "mv code/g code/h", "echo h >code/.gitignore"}) {
    INFO(std::string(change));
    pause_for(Duration(3100));  // the hash of fresher files is not remembered
    const Json before = location();
    CHECK(user.shell("cat .cache/ml_task/code/*")
              .out.ends_with(Path(before.get<std::string>()).parent_path().filename().string() +
                             '\n'));
    CHECK(location() == before);
    user.shell(change);
    CHECK(location() != before);
    CHECK(location() == location({"--local_diff", "off"}));
  }
}

TEST_CASE("a long log is read side by side and comes whole and in order") {
  User user;
  const MockServer server(user,
                          "Outcomes: [{Name: burst, StartAfter: 0, RunFor: 20ms, NumberedLines: "
                          "5000}, {StartAfter: 0, RunFor: 2s, NumberedLines: 20000}]\n"
                          "LogRowsPerPage: 100\n"
                          "Faults: [{Action: SearchLogs, Kind: ServerError, Rate: 0.05}]");
  const std::string spread = user.submit(task_running("true")).task_id();
  const std::string burst = user.submit(task_running("true"), {"-n", "burst"}).task_id();
  CHECK_EXIT(user.run({"wait", spread, burst}), 0);
  pause_for(volc::default_log_lag);
  CHECK((user.run({"logs", spread, "-f"}).out == user.shell("seq -f 'line %g' 20000").out));
  std::set<Json> starts;
  for (const Json& request : server.requests("SearchLogs")) {
    starts.insert(request["StartTime"]);
  }
  CHECK(starts.size() > 12);
  CHECK((user.run({"logs", burst, "-f"}).out == user.shell("seq -f 'line %g' 5000").out));
}

TEST_CASE("files that are validated side by side are reported in their order") {
  User user;
  Strings words{"validate", "-o", "json"};
  for (int i = 0; i < 300; ++i) {
    words.push_back(user.write(fmt::format("{}.yaml", i),
                               task_running(std::to_string(i), i % 7 == 0 ? "Priority: x" : "")));
  }
  const Result result = user.run(words);
  CHECK_EXIT(result, 2);
  const Json reports = result.json();
  for (int i = 0; i < 300; ++i) {
    CHECK(reports.at(i)["Task"]["Entrypoint"] == std::to_string(i));
    CHECK(reports.at(i)["Valid"] == (i % 7 != 0));
  }
}

}  // namespace ml_task::test
