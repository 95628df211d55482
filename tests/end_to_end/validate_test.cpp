#include "tests/support/mock_server.hpp"

namespace ml_task::test {
namespace {

Json report_on_input(const std::string& text, const Strings& options = {}) {
  User user;
  return user.run(Strings{"validate", "-", "-o", "json"} + options, text).json().at(0);
}

/// "code@line" for each diagnostic.
std::string findings_in(const std::string& text) {
  Strings found;
  const Json report = report_on_input(text);
  for (const Json& diagnostic : report["Diagnostics"]) {
    found.push_back(diagnostic["Code"].get<std::string>() + '@' + diagnostic["Line"].dump());
  }
  return join(found, " ");
}

}  // namespace

TEST_CASE("validate reports every problem in one run as a compiler would") {
  User user;
  user.write("bad.yaml",
             "TaskName: x\n"
             "Entrypont: run\n"
             "ImageUrl: python:3.10\n"
             "Priority: 12\n"
             "TaskRoleSpecs:\n"
             "  - RoleName: worker\n"
             "    RoleReplicas: two\n"
             "    Flavor: custom\n");
  const Result result = user.run({"validate", "bad.yaml"});
  CHECK(result.status == 2);
  CHECK(result.out == "bad.yaml: not valid, 4 errors, 1 warning, 1 that `--fix` can fix\n");
  CHECK_HAS(result.err,
            "bad.yaml:2:1: warning: unknown key `Entrypont` is ignored [unknown-key]\n"
            "    2 | Entrypont: run\n"
            "      | ^^^^^^^^^\n"
            "  help: the closest known key is `Entrypoint`\n");
  CHECK(findings_in(user.read("bad.yaml")) ==
        "missing-key@1 unknown-key@2 invalid-value@4 invalid-value@7 missing-spec@8");
}

TEST_CASE("a misspelt key is a warning and with --strict an error") {
  User user;
  user.write("task.yaml", task_running("true", "Priorty: 4"));
  CHECK_EXIT(user.run({"validate", "task.yaml"}), 0);
  const Result strict = user.run({"validate", "--strict", "task.yaml"});
  CHECK(strict.status == 2);
  CHECK_HAS(strict.err, "error: unknown key `Priorty`");
}

TEST_CASE("a key given twice is an error that names both lines") {
  const Json report = report_on_input(task_running("true", "TaskName: again"));
  CHECK(report["Valid"] == false);
  CHECK(report["Diagnostics"][0]["Message"] == "`TaskName` is given twice, on lines 1 and 7");
}

TEST_CASE("validate checks every file even after one that cannot be read") {
  User user;
  user.write("good.yaml", task_running("true"));
  const Result result = user.run({"validate", "absent.yaml", "good.yaml", "-o", "json"});
  CHECK(result.status == 2);
  CHECK(result.json()[0]["Valid"] == false);
  CHECK(result.json()[1]["Valid"] == true);
}

TEST_CASE("values keep their spelling and units are understood") {
  const Json task = report_on_input(
      task_file("{CPU: '2', Memory: 512Mi}", "cpu",
                "Envs: [{Name: A, Value: 007}, {Name: B, Value: no}, {Name: C, Value: 1.10}]\n"
                "ActiveDeadlineSeconds: 36h\nPreemptible: False"))["Task"];
  CHECK(task["Envs"][0]["Value"] == "007");
  CHECK(task["Envs"][1]["Value"] == "no");
  CHECK(task["Envs"][2]["Value"] == "1.10");
  CHECK(task["ActiveDeadlineSeconds"] == 129'600);
  CHECK(task["TaskRoleSpecs"][0]["ResourceSpec"]["Memory"] == 0.5);
}

TEST_CASE("text that a YAML library would silently lose is an error") {
  const std::string task = task_running("true");
  for (const std::string& text :
       {task + "---\nPriority: 6\n", task + "Description: \"never closed\nPriority: 6\n",
        "  Description: x\n" + task}) {
    INFO(text);
    CHECK(report_on_input(text)["Valid"] == false);
  }
  CHECK(report_on_input("---\n" + task + "---\n")["Valid"] == true);
}

TEST_CASE("validate never shows a secret") {
  User user;
  for (const char* const more : {"Envs: [{Name: 1A, Value: hunter2, IsPrivate: true}]",
                                 "Envs: [{Name: A, Value: hunter2, IsPrivate: true}",
                                 "ImageCredential: {RegistryToken: hunter2, RegistryUser: me}"}) {
    user.write("task.yaml", task_running("true", more));
    for (const char* const format : {"text", "json"}) {
      const Result result = user.run({"validate", "task.yaml", "-o", format});
      CHECK_HAS(result.out + result.err, "task.yaml");
      CHECK_LACKS(result.out + result.err, "hunter2");
    }
  }
}

TEST_CASE("validate --online asks the queue and creates nothing") {
  User user;
  const MockServer server(user);
  user.write("task.yaml", task_file("{CPU: 3, Memory: 7}", "cpu"));
  CHECK_EXIT(user.run({"validate", "task.yaml"}), 0);
  CHECK(server.exchanges().empty());
  const Result online = user.run({"validate", "--online", "task.yaml"});
  CHECK(online.status == 3);
  CHECK_HAS(online.err, "[combination-not-offered]");
  CHECK_HAS(user.run({"validate", "--online", "task.yaml", "--queue", "nowhere"}).err,
            "[unknown-queue]");
  CHECK(user.task_ids().empty());
}

TEST_CASE("the vendor's example with a named flavor submits once its queue is filled in") {
  const std::optional<Path> example = shared_file_or_skip("data/tasks/035.yaml");
  if (!example) {
    return;
  }
  User user;
  const MockServer server(user);
  CHECK_EXIT(user.run({"submit", "-c", *example}), 6);
  CHECK_EXIT(user.submit(replace_all(*read_file(*example), "q-xxxxxxxxxx", cpu_queue)), 0);
  CHECK(user.task_ids().size() == 1);
}

TEST_CASE("the vendor's flexible example submits with either pair commented out") {
  const std::optional<Path> example = shared_file_or_skip("data/tasks/036.yaml");
  if (!example) {
    return;
  }
  User user;
  const MockServer server(user);
  const Result both = user.run({"submit", "-c", *example});
  CHECK(both.status == 2);
  CHECK_HAS(both.err, "keep one pair");
  CHECK_LACKS(both.err, "[syntax]");

  const auto without_lines = [&](std::size_t first, std::size_t last) {
    Strings lines = split(*read_file(*example), '\n');
    for (std::size_t number = first; number <= last; ++number) {
      lines[number - 1].insert(0, "# ");
    }
    return join(lines, "\n");
  };
  CHECK_EXIT(user.submit(without_lines(30, 33), {"-q", gpu_queue}), 0);
  CHECK_EXIT(user.submit(without_lines(23, 28), {"-q", cpu_queue}), 0);
  const std::vector<Json> sent = server.requests("CreateJob");
  REQUIRE(sent.size() == 2);
  CHECK(sent[0]["ResourceConfig"]["Roles"][0]["Resource"]["FlexibleResourceClaim"]["MemoryGiB"] ==
        1875);
  CHECK(sent[1]["ResourceConfig"]["Roles"][0]["Resource"]["FlexibleResourceClaim"].dump() ==
        R"({"Cpu":2,"MemoryGiB":8})");
}

}  // namespace ml_task::test
