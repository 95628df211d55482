#include <fmt/core.h>

#include <csignal>

#include "tests/support/mock_server.hpp"
#include "tests/support/scripted_server.hpp"

namespace ml_task::test {
namespace {

constexpr const char* config_path = ".config/ml_task/config.yaml";

/// Somebody who has an account's keys, and has set up nothing.
struct Newcomer : User {
  explicit Newcomer(const std::string& scenario = "") : server(*this, scenario) {
    environment.erase("ML_TASK_LOG_TOPIC");
    environment.erase("ML_TASK_CODE_BUCKET");
  }

  Result configure(const Strings& more = {}) {
    return run(Strings{"configure", "--ak", environment["VOLC_ACCESSKEY"], "--sk",
                       environment["VOLC_SECRETKEY"]} +
               more);
  }

  MockServer server;
};

/// The checks that did not pass, as "name=result".
std::string doctor_findings(User& user, int status) {
  const Result result = user.run({"doctor", "-o", "json"});
  CHECK_EXIT(result, status);
  CHECK(result.json().size() == 8);
  Strings findings;
  for (const Json& check : result.json()) {
    if (check["Result"] == "failed" || check["Result"] == "warning") {
      findings.push_back(check["Check"].get<std::string>() + '=' +
                         check["Result"].get<std::string>());
      CHECK_FALSE(check["Fix"].get<std::string>().empty());
    }
  }
  return join(findings, ", ");
}

}  // namespace

TEST_CASE("configure finds the bucket and the log topic and then a task with code runs") {
  Newcomer user(std::string(quick_tasks) +
                "Buckets: [website, ml-platform-auto-created-required-2000000000-cn-beijing]");
  user.write("code/a.py", "pass");
  const Result before = user.submit(task_running("true", "UserCodePath: code/"), {"--dry-run"});
  CHECK_HAS(before.out, "ml-platform-auto-created-required-2000000000-cn-beijing");

  CHECK_EXIT(user.configure(), 0);
  CHECK(user.read(config_path) ==
        "Version: 1\nProfiles:\n  default:\n    LogTopic: \"ml_task-history-logs\"\n    "
        "CodeBucket: \"ml-platform-auto-created-required-2000000000-cn-beijing\"\n");
  CHECK_HAS(user.run({"submit", "-c", "task.yaml", "--follow"}).out, "line 3");
  CHECK(doctor_findings(user, 0).empty());
}

TEST_CASE("configure takes no bucket unasked that is not meant for code") {
  Newcomer user("Buckets: [website]\nHistoryLogs: false");
  const Result result = user.configure();
  CHECK_EXIT(result, 0);
  CHECK_HAS(result.err, "--code-bucket");
  CHECK_HAS(result.err, "history logs");
  CHECK(user.read(config_path).empty());
}

TEST_CASE("configure changes only its own keys of a config file in any layout") {
  for (const auto& [before, after] : std::vector<std::pair<std::string, std::string>>{
           {"# mine\r\nProfiles:\r\n    default: # here\r\n        DefaultQueue: cpu\r\n",
            "# mine\r\nProfiles:\r\n    default: # here\r\n        CodeBucket: \"b\"\r\n        "
            "DefaultQueue: cpu\r\n"},
           {"Profiles: {default: {CodeBucket: old}} # mine",
            "Profiles: {default: {CodeBucket: \"b\"}} # mine"},
           {"Profiles: {other: {}}", "Profiles: {default: {CodeBucket: \"b\"}, other: {}}"},
           {"Profiles:\n  default:\n", "Profiles:\n  default: {CodeBucket: \"b\"}\n"},
           {"# nothing yet", "# nothing yet\nProfiles:\n  default:\n    CodeBucket: \"b\"\n"}}) {
    User user;
    user.write(config_path, before);
    CHECK_EXIT(
        user.run({"configure", "--ak", "a", "--sk", "b", "--no-verify", "--code-bucket", "b"}), 0);
    CHECK(user.read(config_path) == after);
  }
}

TEST_CASE("the log topic is found by itself") {
  Newcomer user(quick_tasks);
  const Result followed = user.submit(task_running("true"), {"--follow"});
  CHECK_HAS(followed.out, "line 3");
  CHECK(user.run({"logs", followed.task_id(), "-l", "1"}).out == "line 3\n");
}

TEST_CASE("without a bucket a task with code is not submitted") {
  Newcomer user("Buckets: [website]");
  user.write("code/a.py", "pass");
  const Result result = user.submit(task_running("true", "UserCodePath: code/"));
  CHECK(result.status == 4);
  CHECK_HAS(result.err, "ML_TASK_CODE_BUCKET");
  CHECK(user.task_ids().empty());
}

TEST_CASE("without history logs or a bucket a follow submits nothing and logs says what to do") {
  Newcomer user("HistoryLogs: false\nBuckets: []");
  CHECK_EXIT(user.submit(task_running("true"), {"--follow"}), 4);
  CHECK(user.task_ids().empty());
  const Result logs = user.run({"logs", user.submit(task_running("true")).task_id()});
  CHECK(logs.status == 4);
  CHECK_HAS(logs.err, "switch on history logs");
}

TEST_CASE("doctor names what is wrong with an account") {
  Newcomer user("HistoryLogs: false\nBuckets: []");
  CHECK(doctor_findings(user, 0) == "bucket=warning, log topic=warning");
  user.write(config_path,
             "Profiles: {default: {DefaultQueue: nowhere, CodeBucket: absent, LogTopic: wrong}}");
  CHECK(doctor_findings(user, 4) == "queue=failed, bucket=failed, log topic=failed");
  user.environment["VOLC_SECRETKEY"] = "wrong";
  CHECK(doctor_findings(user, 4) == "credentials=failed");
  user.server.stop(SIGTERM);
  CHECK(doctor_findings(user, 5) == "endpoint=failed");
  user.environment.erase("VOLC_SECRETKEY");
  CHECK(doctor_findings(user, 4) == "credentials=failed");
}

TEST_CASE("doctor names a wrong clock") {
  User user;
  const ScriptedServer server(user, [](const std::string&) {
    return replace_all(error_reply(400, "InvalidTimestamp", "expired"), "Scripted\r\n",
                       "Scripted\r\nDate: Wed, 01 Jan 2020 00:00:00 GMT\r\n");
  });
  CHECK(doctor_findings(user, 4) == "clock=failed");
}

TEST_CASE("an error names the proxy but not its password") {
  User user;
  const ScriptedServer proxy(user, [](const std::string&) { return http_reply(403, ""); });
  const std::string address =
      user.environment["ML_TASK_ENDPOINT"].substr(std::string_view("http://").size());
  user.environment["https_proxy"] = "http://me:hunter2@" + address;
  user.environment["ML_TASK_ENDPOINT"] = "https://platform.invalid";
  CHECK(doctor_findings(user, 4) == "proxy=failed, endpoint=failed");
  const Result result = user.run({"list", "--all"});
  CHECK(result.status == 5);
  CHECK_HAS(result.err, fmt::format("through the proxy {} (from https_proxy)", address));
  CHECK_LACKS(result.err, "hunter2");
  CHECK(proxy.requests().front().starts_with("CONNECT platform.invalid:443"));
}

TEST_CASE("completion offers commands and options and queues and recent tasks") {
  User user;
  const MockServer server(user);
  const std::string id = user.submit(task_running("true")).task_id();
  const auto in_bash = [&](const Strings& words) {
    return user
        .shell(
            R"(source <(ml_task completion bash); COMP_WORDS=(ml_task "$@"); COMP_CWORD=$#; _ml_task ml_task; echo "${COMPREPLY[*]}")",
            words)
        .out;
  };
  CHECK(in_bash({"sub"}) == "submit\n");
  CHECK(in_bash({"mock", "st"}) == "status stop\n");
  CHECK(in_bash({"submit", "--dry"}) == "--dry-run\n");
  CHECK(in_bash({"submit", "--queue_name", "=", ""}) == "cpu gpu mixed\n");
  CHECK(in_bash({"logs", "-f", ""}) == id + '\n');
  CHECK(in_bash({"-p", "lo"}) == "local\n");
  CHECK(in_bash({"submit", "-c", ""}) == "\n");
  if (!has_program_or_skip("fish") || !has_program_or_skip("zsh")) {
    return;
  }
  CHECK(user.shell("fish -c 'ml_task completion fish | source; complete -C \"ml_task cancel t-\"'")
            .out.starts_with(id + "\texample"));
  CHECK(user.shell(
                "fish -c 'ml_task completion fish | source; complete -C \"ml_task submit -c tas\"'")
            .out.starts_with("task.yaml"));
  CHECK(
      user.shell(
              R"(zsh -fc 'compdef() { :; }; _describe() { print -l ${(P)2}; }; source <(ml_task completion zsh); words=(ml_task list --queue g); CURRENT=4; _ml_task')")
          .out == fmt::format("gpu:{}\n", gpu_queue));
}

}  // namespace ml_task::test
