#include <fmt/core.h>

#include "cli/commands/commands.hpp"
#include "cli/task_ids.hpp"
#include "util/json.hpp"

namespace ml_task::cli {
namespace {

/// One that cannot be cancelled does not spare the rest.
ExitStatus run(const Arguments& arguments, Context& context) {
  ExitStatus status = ExitStatus::Done;
  Json cancelled = Json::array();
  const Strings ids = task_ids(arguments);
  Jobs& jobs = context.backend().jobs();
  for (const std::string& id : ids) {
    try {
      jobs.cancel(id);
      cancelled.push_back({{"Id", id}});
    } catch (const Error& error) {
      context.terminal().error(error);
      status = exit_status_of(error.kind());
    }
  }
  if (context.wants_json()) {
    print_json(cancelled);
  } else if (status == ExitStatus::Done) {
    Terminal::print("cancel success\n");
  } else if (!cancelled.empty()) {
    context.terminal().note(
        fmt::format("{} of the {} tasks were cancelled", cancelled.size(), ids.size()));
  }
  return status;
}

}  // namespace

Command cancel_command() {
  return {.name = "cancel",
          .summary = "Stop tasks, and their retries",
          .operands = "ID…",
          .most_operands = any_number,
          .details = "Cancelling a task that has ended does no harm.",
          .options = {id_option({"i", "t"})},
          .examples = {"ml_task cancel t-20250102030405-abcde"},
          .run = run};
}

}  // namespace ml_task::cli
