#include <fmt/core.h>

#include "cli/code_options.hpp"
#include "cli/commands/commands.hpp"
#include "cli/reporter.hpp"
#include "cli/task_options.hpp"
#include "flows/read_logs.hpp"
#include "task/secrets.hpp"
#include "task/task_file.hpp"
#include "util/interrupt.hpp"
#include "util/json.hpp"

namespace ml_task::cli {
namespace {

constexpr const char* no_check_hint =
    "to let the platform decide, add `--no-check` (or `NoCheck: true` in the profile, or "
    "ML_TASK_NO_CHECK=1)";

/// Without a file, the options must give the whole task.
SourcePtr task_source(const Arguments& arguments, const Overrides& overrides) {
  Strings paths = arguments.all("conf");
  paths.insert(paths.end(), arguments.operands().begin(), arguments.operands().end());
  if (paths.size() > 1 || (paths.empty() && overrides.values.empty())) {
    throw arguments.usage_error("`submit` takes one task file, as in `-c task.yaml`");
  }
  return paths.empty() ? argument_source("") : read_source(paths.front());
}

/// Shows what there is to say about the task, and throws if it must not be sent.
Preparation check_and_plan(const Arguments& arguments, Context& context) {
  const Overrides overrides = read_overrides(arguments, context.environment());
  TaskFile file(task_source(arguments, overrides), overrides);
  const SubmitOptions options = read_submit_options(arguments, context.profile());
  Backend& backend = context.backend(read_backend_options(arguments));

  file.report(find_placeholders(file.task(), Severity::Error));
  const bool is_valid = !file.diagnostics().has_errors();
  if (file.is_readable()) {
    file.report(check_offline(file.task(), backend.jobs(), options));
  }
  context.terminal().show(file.diagnostics());
  if (file.diagnostics().has_errors()) {
    throw Error(is_valid ? ErrorKind::Refused : ErrorKind::Invalid, "nothing was submitted");
  }

  Preparation preparation = prepare_submit(file.task(), backend, options);
  context.terminal().show(file.locate(preparation.findings));
  if (!preparation.plan) {
    const bool is_about_code =
        std::ranges::any_of(preparation.findings, [](const Finding& finding) {
          return finding.severity == Severity::Error && finding.code.starts_with("code-");
        });
    throw Error(ErrorKind::Refused, "nothing was submitted", is_about_code ? "" : no_check_hint);
  }
  return preparation;
}

void show_plan(const Plan& plan, const std::optional<FrozenCode>& code, const Context& context) {
  if (context.wants_json()) {
    print_json({{"DryRun", true},
                {"Request", parse_json(plan.preview).value_or(plan.preview)},
                {"Code", code ? code_json(*code) : Json()}});
  } else {
    Terminal::print(plan.preview + '\n');
  }
  if (code) {
    constexpr std::size_t most_listed = 20;
    const bool lists_all = code->snapshot.entries.size() <= most_listed;
    context.terminal().note(
        describe_code(*code, lists_all) +
        (lists_all ? "" : "\n  `ml_task upload --dry-run PATH` lists every file"));
  }
  context.terminal().note("this was a dry run, and nothing was created");
}

/// If standard output fails, the id must still reach the user.
void announce(const std::string& id, const Plan& plan, const Context& context) {
  try {
    if (context.wants_json()) {
      print_json({{"Id", id}, {"Name", plan.task.name}, {"ResourceQueueId", plan.task.queue_id}});
    } else {
      // The vendor's very words, which scripts match, blank line included.
      Terminal::print(fmt::format("创建任务成功,task_id={}\n\n", id));
    }
  } catch (const std::exception&) {
    Terminal::print_aside(
        fmt::format("task {} was created, but standard output cannot be written\n", id));
    throw;
  }
}

ExitStatus follow(const std::string& id, Context& context, Reporter& reporter) {
  try {
    const Job job = context.backend().jobs().status({id}).front();
    const Job ended =
        follow_log(job, {.instance = choose_instance(job, "")}, context.backend(), reporter);
    reporter.status_changed(ended);
    if (ended.progress.has_succeeded()) {
      return ExitStatus::Done;
    }
    return ended.progress.status == Status::Killed ? ExitStatus::TaskKilled
                                                   : ExitStatus::TaskFailed;
  } catch (const std::exception&) {
    context.terminal().warning(fmt::format("task {} carries on\n  follow it: {}\n  stop it:   {}",
                                           id, context.command_line("logs -f " + id),
                                           context.command_line("cancel " + id)));
    throw;
  }
}

ExitStatus run(const Arguments& arguments, Context& context) {
  const bool follows = arguments.flag("follow");
  const auto [findings, planned, code] = check_and_plan(arguments, context);
  const Plan& plan = *planned;
  if (follows) {
    context.backend().logs().check_access();
  }
  if (arguments.flag("dry-run")) {
    show_plan(plan, code, context);
    return ExitStatus::Done;
  }
  if (code) {
    upload(*code, arguments, context);
  }
  Reporter reporter(context.terminal(), context.wants_json() ? LogForm::Aside : LogForm::Plain);
  throw_if_interrupted();
  const std::string id = send_once(plan, context.backend().jobs(), reporter);
  announce(id, plan, context);
  if (follows) {
    return follow(id, context, reporter);
  }
  if (Terminal::is_watched()) {
    context.terminal().progress("Submitted. To follow it: " + context.command_line("logs -f " + id),
                                Style::Dim);
  }
  return ExitStatus::Done;
}

}  // namespace

Command submit_command() {
  return {
      .name = "submit",
      .summary = "Check a task against its queue, and submit it once",
      .operands = "-c FILE",
      .most_operands = 1,
      .details = "`ml_task template` prints a task file to start from.",
      .options =
          Options{
              {{"conf", "c", "config", "job_config"},
               "FILE",
               "The task file; `-` is standard input"},
              {{"dry-run"}, "", "Check the task and show the request, but create nothing"},
              {{"follow"},
               "",
               "Print the log until the task ends; exit 10 if it fails and 11 if it is killed"}} +
          check_options() + override_options(),
      .examples = {"ml_task submit -c task.yaml",
                   "ml_task submit -c task.yaml --profile local --follow",
                   "ml_task submit -c task.yaml --set 'TaskRoleSpecs[0].RoleReplicas=2' --dry-run",
                   "ml_task submit -c task.yaml --secret-env HF_TOKEN -o json"},
      .run = run};
}

}  // namespace ml_task::cli
