// The table of commands, finding a command on the command line, and exit statuses.

#include "cli/app/app.hpp"

#include <set>

#include "cli/app/command.hpp"
#include "tests/support/user.hpp"
#include "tests/unit/cli/captured_stream.hpp"

namespace ml_task::test {
namespace {

/// Runs a line in this process. It must be one that ends before any command runs.
Result run_in_process(const std::string& line) {
  const CapturedStream out(STDOUT_FILENO);
  const CapturedStream err(STDERR_FILENO);
  const int status = cli::run(split(line, ' '));
  return {.status = status, .out = out.text(), .err = err.text()};
}

}  // namespace

TEST_CASE("cli: each kind of error has the exit status that the manual gives") {
  const std::vector<std::pair<ErrorKind, int>> rows{
      {ErrorKind::Other, 1},          {ErrorKind::Invalid, 2},     {ErrorKind::Refused, 3},
      {ErrorKind::Configuration, 4},  {ErrorKind::Unavailable, 5}, {ErrorKind::NotFound, 6},
      {ErrorKind::OutcomeUnknown, 7}, {ErrorKind::TimedOut, 12},
  };
  for (const auto& [kind, status] : rows) {
    CHECK(static_cast<int>(cli::exit_status_of(kind)) == status);
  }
}

TEST_CASE("cli: every command in the table is complete and has no two options of one name") {
  for (const cli::CommandGroup& group : cli::command_groups()) {
    for (const cli::Command& command : group.commands) {
      INFO(command.name);
      CHECK((cli::find_command(command.name) == &command));
      CHECK((command.run != nullptr));
      CHECK((command.is_hidden() || !command.examples.empty()));
      std::set<std::string> names;
      std::set<std::string> switches;
      for (const cli::Option& option : command.options + cli::global_options()) {
        for (const std::string& name : option.names) {
          INFO(name);
          CHECK(names.insert(name).second);
        }
        if (option.is_switch()) {
          switches.insert(option.name());
        }
      }
      CHECK((command.modifying_switch.empty() || switches.contains(command.modifying_switch)));
    }
  }
}

TEST_CASE("cli: the command's name is found among the global options") {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"ml_task queue list --help", "ml_task queue list [OPTIONS]"},
      {"ml_task -p list queue -o json list -h", "ml_task queue list [OPTIONS]"},
      {"ml_task --profile=a list -h", "ml_task list [OPTIONS]"},
      {"ml_task help queue list", "ml_task queue list [OPTIONS]"},
      {"volc ml_task submit -h", "ml_task submit [OPTIONS]"},
      {"ml_task -h -v", "ml_task version [OPTIONS]"},
      {"ml_task queue help", "queue audit"},
  };
  for (const auto& row : rows) {
    INFO(row.first);
    const Result result = run_in_process(row.first);
    CHECK_EXIT(result, 0);
    CHECK_HAS(result.out, row.second);
  }
}

TEST_CASE("cli: a line that names no command prints no result and exits 2") {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"ml_task", "COMMAND [OPTIONS]"},
      {"ml_task queue", "queue audit"},
      {"ml_task --profile", "needs a value"},
      {"ml_task sumbit", "the closest is `ml_task submit`"},
      {"ml_task kill", "the closest is `ml_task cancel`"},
      {"ml_task queue lisp", "the closest is `ml_task queue list`"},
      {"ml_task --conf=secret submit", "`--conf` comes before any command"},
  };
  for (const auto& row : rows) {
    INFO(row.first);
    const Result result = run_in_process(row.first);
    CHECK_EXIT(result, 2);
    CHECK(result.out == "");
    CHECK_HAS(result.err, row.second);
  }
}

}  // namespace ml_task::test
