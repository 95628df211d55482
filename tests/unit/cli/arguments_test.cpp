// Parsing one command's words.

#include "cli/app/arguments.hpp"

#include "tests/support/user.hpp"

namespace ml_task::test {
namespace {

const cli::Command& sample_command() {
  static const cli::Command command{
      .name = "sample",
      .max_operands = 2,
      .options = {{{"conf", "c"}, "FILE", "A value"},
                  {{"task_name", "n", "name"}, "NAME", "With aliases"},
                  {{"lines", "l"}, "N", "A number"},
                  {{"follow", "f"}, "", "A switch"},
                  {{"reverse", "r"}, "", "Another switch"}}};
  return command;
}

/// Returns the message and the hint with which the words, or reading them, are refused.
std::string usage_failure(const std::string& line,
                          const std::function<void(const cli::Arguments&)>& read) {
  try {
    read(cli::Arguments(sample_command(), split(line, ' ')));
  } catch (const Error& error) {
    CHECK(error.kind() == ErrorKind::Invalid);
    return std::string(error.what()) + '\n' + error.hint();
  }
  return "accepted";
}

}  // namespace

TEST_CASE("cli: a value is read in every form that the vendor's CLI takes") {
  struct Row {
    std::string line;
    std::string option;
    std::string value;
  };
  const std::vector<Row> rows{
      {"--conf a", "conf", "a"},
      {"--conf=a", "conf", "a"},
      {"-conf a", "conf", "a"},
      {"-c a", "conf", "a"},
      {"-c=a", "conf", "a"},
      {"--conf=", "conf", ""},
      {"--conf=a=b", "conf", "a=b"},
      {"--conf --follow", "conf", "--follow"},
      {"-c a -c b", "conf", "b"},
      {"-c a,b", "conf", "a,b"},
      {"--task-name x", "task_name", "x"},
      {"--name x", "task_name", "x"},
      {"-l50", "lines", "50"},
      {"-frl5", "lines", "5"},
      {"-ojson", "output", "json"},
      {"-- --conf=a", "conf", "absent"},
  };
  for (const Row& row : rows) {
    INFO(row.line);
    const cli::Arguments arguments(sample_command(), split(row.line, ' '));
    CHECK(arguments.text(row.option).value_or("absent") == row.value);
  }
}

TEST_CASE("cli: a switch is on or off or not given") {
  const std::vector<std::pair<std::string, std::optional<bool>>> rows{
      {"-r", std::nullopt},      {"--follow", true},      {"-rf", true},
      {"--follow=false", false}, {"--follow=true", true}, {"-f -f=0", false},
  };
  for (const auto& row : rows) {
    INFO(row.first);
    const cli::Arguments arguments(sample_command(), split(row.first, ' '));
    CHECK((arguments.setting("follow") == row.second));
    CHECK(arguments.flag("follow") == row.second.value_or(false));
  }
}

TEST_CASE("cli: operands and repeated values keep their order") {
  const cli::Arguments arguments(sample_command(), split("-c a - -f -c b -- -r", ' '));
  CHECK(join(arguments.operands(), " ") == "- -r");
  CHECK(arguments.operands_before_dashes() == 1);
  CHECK(join(arguments.all("conf"), " ") == "a b");
}

TEST_CASE("cli: wrong words are refused with their cause") {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"--folow", "the closest is `--follow`"},
      {"-cnf", "unknown option `-cnf`"},
      {"--zzzz=secret", "unknown option `--zzzz`\n`ml_task sample --help`"},
      {"--conf", "`--conf` needs a value: FILE"},
      {"--follow=maybe", "takes `true` or `false`"},
      {"a b c", "unexpected argument `c`"},
      {"a b --follow false", "`--name=false`"},
      {"a b c --help", "accepted"},
  };
  for (const auto& [line, said] : rows) {
    CHECK_HAS(usage_failure(line, [](const cli::Arguments&) {}), said);
  }
}

TEST_CASE("cli: a typed value is read or refused") {
  const auto given = [](const char* value) {
    return cli::Arguments(sample_command(), {"-l", value});
  };
  CHECK(given("010").count("lines").value_or(0) == 10);
  CHECK(given("1m30s").duration("lines").value_or(Duration()).count() == 90'000);
  CHECK(given("65535").port("lines").value_or(0) == 65535);
  CHECK(given("JSON").choice("lines", {"text", "json"}).value_or("") == "json");

  const auto count = [](const cli::Arguments& words) { (void)words.count("lines"); };
  const auto duration = [](const cli::Arguments& words) { (void)words.duration("lines"); };
  const auto port = [](const cli::Arguments& words) { (void)words.port("lines"); };
  const auto choice = [](const cli::Arguments& words) { (void)words.choice("lines", {"a", "b"}); };
  CHECK_HAS(usage_failure("-l -1", count), "a whole number from 0 up, not `-1`");
  CHECK_HAS(usage_failure("-l 1.5", count), "a whole number from 0 up, not `1.5`");
  CHECK_HAS(usage_failure("-l soon", duration), "takes a duration");
  CHECK_HAS(usage_failure("-l 65536", port), "is not a port");
  CHECK_HAS(usage_failure("-l c", choice), "takes `a` or `b`, not `c`");
}

}  // namespace ml_task::test
