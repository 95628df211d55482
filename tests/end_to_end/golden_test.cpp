// What the commands print is what the transcripts in tests/golden show.

#include <set>

#include "cli/app/command.hpp"
#include "tests/support/transcript.hpp"
#include "tests/support/user.hpp"

namespace ml_task::test {
namespace {

std::set<std::string> golden_names_in(const std::string& folder) {
  std::set<std::string> names;
  for (const auto& entry :
       std::filesystem::directory_iterator(source_path("tests/golden") / folder)) {
    names.insert(entry.path().filename());
  }
  return names;
}

void check_golden_file(const Path& path) {
  INFO(path.native());
  const std::string expected = read_file(path).value();
  REQUIRE_FALSE(transcript_commands(expected).empty());
  const std::string actual = play_transcript(expected);
  if (actual == expected) {
    return;
  }
  if (find_variable(process_environment(), "ML_TASK_REGENERATE_GOLDEN")) {
    replace_file(path, actual, true);
    return;
  }
  const Result diff = User().start_program({"diff", "-u", path, "-"}, actual).wait();
  FAIL_CHECK(diff.out << "If this change is meant, run tests/run.sh --regenerate-golden");
}

/// The files are shared out by their first letter, so that several tests can run side by side.
void check_golden_files(const std::string& folder, char first = 'a', char last = 'z') {
  for (const std::string& name : golden_names_in(folder)) {
    if (name.front() >= first && name.front() <= last) {
      check_golden_file(source_path("tests/golden") / folder / name);
    }
  }
}

}  // namespace

TEST_CASE("golden: commands from a to d") {
  check_golden_files("commands", 'a', 'd');
}

TEST_CASE("golden: commands from e to m") {
  check_golden_files("commands", 'e', 'm');
}

TEST_CASE("golden: commands from n to r") {
  check_golden_files("commands", 'n', 'r');
}

TEST_CASE("golden: commands with s") {
  check_golden_files("commands", 's', 's');
}

TEST_CASE("golden: commands from t to z") {
  check_golden_files("commands", 't', 'z');
}

TEST_CASE("golden: diagnostics") {
  check_golden_files("diagnostics");
}

TEST_CASE("golden: each command has a file with its help, text and JSON, and none is left over") {
  std::set<std::string> unclaimed = golden_names_in("commands");
  CHECK(unclaimed.erase("ml_task.txt") == 1);
  for (const cli::Command* const command : cli::visible_commands()) {
    const std::string name = replace_all(command->name, " ", "_") + ".txt";
    INFO("tests/golden/commands/" << name);
    if (unclaimed.erase(name) == 0) {
      FAIL_CHECK("this golden file is missing; tests/golden/README.md says how to add one");
      continue;
    }
    std::set<std::string> forms;
    const std::string transcript = read_file(source_path("tests/golden/commands") / name).value();
    for (const std::string& line : transcript_commands(transcript)) {
      if (!contains(line, "ml_task " + command->name)) {
        continue;
      }
      if (line.ends_with("--help")) {
        forms.insert("help");
      } else {
        forms.insert(contains(line, "-o json") ? "JSON" : "text");
      }
    }
    CHECK(join({forms.begin(), forms.end()}, ", ") == "JSON, help, text");
  }
  for (const std::string& name : unclaimed) {
    FAIL_CHECK("tests/golden/commands/" << name << " is left over: there is no such command");
  }

  for (const std::string& name : golden_names_in("diagnostics")) {
    const bool is_played = name.front() >= 'a' && name.front() <= 'z';
    CHECK_MESSAGE(is_played, "tests/golden/diagnostics/" << name << " is left over");
  }
  const std::set<std::string> top = golden_names_in(".");
  CHECK(join({top.begin(), top.end()}, " ") == "README.md commands diagnostics setup");
}

}  // namespace ml_task::test
