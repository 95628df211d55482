#include "document/parse.hpp"
#include "tests/support/mock_server.hpp"

namespace ml_task::test {
namespace {

void collect_commands(const Node& node, Strings& commands) {
  if (node.text.starts_with("ml_task ") || node.text.starts_with("exec ml_task ")) {
    commands.push_back(node.text);
  }
  for (const Node& item : node.items) {
    collect_commands(item, commands);
  }
  for (const Entry& entry : node.entries) {
    collect_commands(entry.value, commands);
  }
}

Strings commands_in(const std::string& example) {
  Diagnostics diagnostics;
  Strings commands;
  collect_commands(
      parse_yaml(read_source(source_path("examples/ci/" + example)), diagnostics).value(),
      commands);
  return commands;
}

}  // namespace

TEST_CASE("the example pipelines make one task however often they are re-run") {
  for (const char* const example :
       {"github-actions.yml", "gitlab-ci.yml", "github-actions-oidc.yml", "gitlab-ci-oidc.yml"}) {
    User user;
    const MockServer server(user, quick_tasks);
    user.environment.insert({{"GITHUB_REPOSITORY", "team/model"},
                             {"GITHUB_RUN_ID", "7"},
                             {"CI_PROJECT_PATH", "team/model"},
                             {"CI_PIPELINE_ID", "8"}});
    user.write("task.yaml", task_running("true"));
    const Strings commands = commands_in(example);
    REQUIRE(commands.size() == 2);
    for (const std::string& command : commands + commands) {
      CHECK_EXIT(user.shell("rm -rf .local; " + command), 0);
    }
    CHECK(user.task_ids().size() == 1);
  }
}

TEST_CASE("the example pre-commit hook fixes or fails a task file") {
  User user;
  const std::string hook = commands_in("pre-commit-config.yaml").at(0) + " task.yaml";
  user.write("task.yaml", task_running("true", "Priorty: 4"));
  CHECK_EXIT(user.shell(hook), 0);
  CHECK(user.read("task.yaml") == task_running("true", "Priority: 4"));
  user.write("task.yaml", task_running("true", "Priority: 40"));
  CHECK_EXIT(user.shell(hook), 2);
}

TEST_CASE("GitHub annotations keep a file's text as text") {
  User user;
  user.write("a,b:%.yaml", task_running("true", R"("100%\n##[error]x": 1)"));
  const Result result = user.run({"validate", "--strict", "-o", "github", "a,b:%.yaml"});
  CHECK(result.status == 2);
  CHECK(result.out ==
        "::error file=a%2Cb%3A%25.yaml,line=7,col=1,title=unknown-key::unknown key "
        "`100%25%0A##[error]x` is ignored%0Ahelp: remove it, or check its indentation\n");
  CHECK_EXIT(user.run({"list", "-o", "github"}), 2);
}

}  // namespace ml_task::test
