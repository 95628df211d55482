#include <fmt/core.h>

#include "cli/commands/commands.hpp"
#include "cli/fields.hpp"
#include "cli/job_text.hpp"

namespace ml_task::cli {
namespace {

std::vector<Status> wanted_statuses(const Arguments& arguments) {
  std::vector<Status> statuses;
  for (const std::string& word : split(join(arguments.all("status"), ","), ',')) {
    if (const std::optional<Status> status = value_named(status_names, trim(word))) {
      statuses.push_back(*status);
    } else if (!trim(word).empty()) {
      throw Error(ErrorKind::Invalid, fmt::format("there is no status `{}`", trim(word)),
                  "use " + list_choices(all_names(status_names)));
    }
  }
  if (statuses.empty() && !arguments.flag("all")) {
    return {Status::Initialized, Status::Queue, Status::Staging, Status::Running, Status::Killing};
  }
  return statuses;
}

void print_table(const std::vector<Job>& jobs, const Context& context) {
  Table table({"ID", "NAME", "STATUS", "RESOURCES", "CREATED", "RUN TIME"}, 1);
  for (const Job& job : jobs) {
    table.add_row({{job.id},
                   {job.name},
                   status_cell(job.progress),
                   {short_roles_text(job.roles)},
                   {job.created ? format_local(*job.created, "%m-%d %H:%M") : "-"},
                   {run_time_text(job.progress)}});
  }
  Terminal::print(table.render(context.terminal().output_palette(), Terminal::output_width()));
}

ExitStatus run(const Arguments& arguments, Context& context) {
  const FieldChoice fields(arguments, FieldChoice::Subject::ListedJob);
  if (fields.print_help_if_asked(context)) {
    return ExitStatus::Done;
  }
  const std::optional<std::size_t> limit = arguments.count("limit");
  const std::vector<Job> jobs =
      context.backend().jobs().list({.statuses = wanted_statuses(arguments),
                                     .name_part = arguments.text("name").value_or(""),
                                     .offset = arguments.count("offset").value_or(0),
                                     .limit = limit == 0U ? std::nullopt : limit});
  if (fields.applies(context)) {
    fields.print_jobs(jobs, context);
  } else if (!jobs.empty()) {
    print_table(jobs, context);
  } else {
    context.terminal().note(arguments.flag("all") || arguments.text("status")
                                ? "no task matches"
                                : "no unfinished task matches; `--all` adds those that have ended");
  }
  return ExitStatus::Done;
}

}  // namespace

Command list_command() {
  return {
      .name = "list",
      .summary = "List tasks, newest first",
      .details = "Without `--all` or `--status`, it lists the tasks that have not ended.",
      .options =
          Options{{{"all", "showAllTasks"}, "", "Include tasks that have ended"},
                  {{"status", "s"}, "LIST", "Only tasks with one of these, as in `Queue,Running`"},
                  {{"name", "n"}, "TEXT", "Only tasks whose name holds this"},
                  {{"limit"}, "N", "At most this many; all if absent"},
                  {{"offset"}, "N", "Skip this many"}} +
          format_options(),
      .examples = {"ml_task list", "ml_task list --all --name resnet --limit 20",
                   "ml_task list -s Failed -o json --format Id,Name,ExitCode"},
      .run = run};
}

}  // namespace ml_task::cli
