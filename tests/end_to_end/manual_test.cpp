// Keeps the manual's examples true.

#include "tests/support/mock_server.hpp"
#include "tests/support/places.hpp"

namespace ml_task::test {
namespace {

/// The page's fenced blocks of that language, with continued lines joined.
Strings blocks_of(const Path& page, const std::string& language) {
  const std::string text = replace_all(read_file(page).value_or(""), "\\\n", "");
  const std::string fence = "```" + language + '\n';
  Strings blocks;
  for (std::size_t at = text.find(fence); at != std::string::npos; at = text.find(fence, at)) {
    at += fence.size();
    blocks.push_back(text.substr(at, text.find("```", at) - at));
  }
  return blocks;
}

Strings commands_of(const Path& page) {
  Strings lines = split(join(blocks_of(page, "sh"), ""), '\n');
  std::erase_if(lines, [](const std::string& line) { return !line.starts_with("ml_task "); });
  return lines;
}

}  // namespace

TEST_CASE("the README's transcript is what the program prints") {
  User user;
  std::filesystem::create_symlink(source_path("examples"), user.home() / "examples");
  const std::string transcript = blocks_of(source_path("README.md"), "console").at(0);
  user.write("shown", transcript);
  const Result result = user.shell(R"sh(
    sed -n 's/^\$ //p' shown | while read -r line; do echo "\$ $line"; eval "$line" </dev/null 2>&1 || true; done >printed
    diff shown printed)sh");
  CHECK(result.out == "");
  CHECK(result.status == 0);
}

TEST_CASE("the commands of both READMEs succeed in their order") {
  for (const char* const page : {"README.md", "README.zh.md"}) {
    User user;
    const MockServer server(user, "Outcomes: [{StartAfter: 0, RunFor: 0, Log: [val_acc=0.9]}]");
    user.write(".config/ml_task/config.yaml",
               "Profiles: {default: {DefaultQueue: gpu, Image: 'python:3'}}");
    user.write("work/train.py", "");
    const std::string id =
        user.submit(task_running("true", "UserCodePath: work/"), {"--wait"}).task_id();
    const Strings commands = commands_of(source_path(page));
    CHECK(commands.size() > 8);
    for (const std::string& command : commands) {
      INFO(command);
      CHECK_EXIT(user.shell("cd work; printf '%s\\n' $VOLC_ACCESSKEY $VOLC_SECRETKEY '' '' '' | " +
                            replace_all(command, " ID", ' ' + id)),
                 0);
    }
  }
}

TEST_CASE("every command in the manual is one that the program has") {
  User user;
  int count = 0;
  for (const auto& page : std::filesystem::directory_iterator(source_path("docs"))) {
    for (const std::string& command : commands_of(page)) {
      INFO(page.path() << ": " << command);
      CHECK_EXIT(
          user.shell("set +u; " + replace_all(command, "ml_task ", "ml_task --help ") + "\nwait"),
          0);
      ++count;
    }
  }
  CHECK(count > 20);
}

}  // namespace ml_task::test
