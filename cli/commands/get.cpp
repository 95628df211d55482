#include <fmt/core.h>

#include "cli/commands/commands.hpp"
#include "cli/fields.hpp"
#include "cli/job_text.hpp"
#include "cli/task_ids.hpp"

namespace ml_task::cli {
namespace {

std::string describe_job(const JobDetails& details, Context& context) {
  const auto& [job, task, left_out] = details;
  Table table({});
  // A value of several lines takes several rows, and an empty one none.
  const auto add = [&](std::string label, const std::string& value, Style style = Style::Plain) {
    for (const std::string& line : trim(value).empty() ? Strings() : split(trim(value), '\n')) {
      table.add_row({{std::exchange(label, ""), Style::Bold}, {line, style}});
    }
  };
  const auto number = [](const std::optional<std::int64_t>& value) {
    return value ? std::to_string(*value) : "";
  };
  Strings roles;
  for (const Role& role : job.roles) {
    roles.push_back(fmt::format("{}: {}", role.name, role_text(role)));
  }
  add("Name:", job.name);
  add("Id:", job.id);
  add("State:", job.progress.status_word(), status_cell(job.progress).style);
  add("Reason:", job.progress.reason);
  add("ExitCode:", number(read_exit_code(job, context.backend().jobs())));
  add("RetryOf:", job.retry_of);
  add("LatestRetry:", job.latest_retry);
  add("Description:", job.description);
  add("Tags:", join(task.tags, ", "));
  add("Queue:", job.queue_id + (job.preemptible ? " (preemptible)" : ""));
  add("Priority:", number(job.priority));
  add("RoleSpecs:", join(roles, "\n"));
  add("Framework:", name_of(framework_names, task.framework));
  add("Image:", task.image());
  add("CreateTime:", time_text(job.created));
  add("LaunchTime:", time_text(job.progress.launched));
  add("FinishTime:", time_text(job.progress.finished));
  add("RunTime:", run_time_text(job.progress));
  add("EntrypointPath:", task.command());
  return table.render(context.terminal().output_palette());
}

ExitStatus run(const Arguments& arguments, Context& context) {
  const FieldChoice fields(arguments, FieldChoice::Subject::Job);
  if (fields.print_help_if_asked(context)) {
    return ExitStatus::Done;
  }
  const Strings ids = task_ids(arguments);
  if (fields.applies(context)) {
    fields.print_jobs(ids, context);
    return ExitStatus::Done;
  }
  Strings descriptions;
  for (const JobDetails& details : context.backend().jobs().describe(ids)) {
    descriptions.push_back(describe_job(details, context));
  }
  Terminal::print(join(descriptions, "\n"));
  return ExitStatus::Done;
}

}  // namespace

Command get_command() {
  return {.name = "get",
          .summary = "Show a task's status and settings",
          .operands = "ID…",
          .most_operands = any_number,
          .options = Options{id_option({"i", "t"})} + format_options(),
          .examples = {"ml_task get t-20250102030405-abcde",
                       "ml_task get --id t-20250102030405-abcde -o json --format Status,ExitCode"},
          .run = run};
}

}  // namespace ml_task::cli
