#include "cli/commands/scripts/script_job.hpp"

#include <fmt/core.h>

#include "cli/commands/tasks/deletion.hpp"
#include "cli/commands/tasks/submission.hpp"
#include "cli/commands/tasks/waiting.hpp"
#include "cli/options/code_options.hpp"
#include "cli/options/task_options.hpp"
#include "cli/views/plan_text.hpp"
#include "flows/notify/notifier.hpp"
#include "util/interrupt.hpp"
#include "util/json.hpp"
#include "util/unicode.hpp"

namespace ml_task::cli {

ScriptReporter::ScriptReporter(std::vector<int> exposed_ports, Context& context)
    : Reporter(context.terminal(), {.to_stderr = context.wants_json()}),
      context_(context),
      ports_to_expose_(std::move(exposed_ports)),
      forwards_(*this) {}

void ScriptReporter::status_changed(const Job& job) {
  Reporter::status_changed(job);
  job_ = job;
  const bool is_reachable =
      job.progress.status == Status::Running && context_.backend().abilities().reaches_nodes;
  if (is_reachable && !ports_to_expose_.empty()) {
    expose_ports(reach());
  }
}

void ScriptReporter::log_lines(const std::vector<LogLine>& lines) {
  Reporter::log_lines(lines);
  forwards_.report_failures();
}

void ScriptReporter::expose_ports(const remote::Reach& reach) {
  for (const int port : std::exchange(ports_to_expose_, {})) {
    const int local_port = forwards_.expose(port, reach);
    context_.terminal().progress(
        fmt::format("The task's port {} is at http://{}:{}", port, loopback_address, local_port),
        Style::Bold);
  }
}

remote::Reach ScriptReporter::reach() const {
  return remote::reach_of(job_, "", context_.backend().access());
}

bool ScriptJob::submit(const std::string& command, bool needs_logs) {
  const remote::RunSettings& settings = request_.settings;
  Backend& backend = context_.backend(read_backend_options(arguments_));
  const TaskDefaults& defaults =
      context_.project_defaults(request_.project ? request_.project->root() : ".");
  TaskFile file = remote::task_to_submit(request_, command, backend.abilities(), defaults);
  const Task& task = file.task();
  SubmitOptions options = read_check_options(arguments_, context_);
  options.size = settings.size;
  options.requires_clean = arguments_.flag("require-clean");
  options.needs_log = needs_logs;
  options.code =
      remote::without_private_files(read_snapshot_options(arguments_, context_), request_);

  Reporter reporter(context_.terminal());
  const Preparation preparation = check_and_plan(file, options, backend, reporter);
  if (preparation.code) {
    remote::require_uploaded(settings, preparation.code->snapshot);
  }
  remote::warn_if_unreachable(settings, task, backend.abilities(), reporter);
  if (notify::Notifier* const notifier = context_.notifier()) {
    notifier->conceal_secrets_of(task);
  }
  SendOptions sending = default_send_options(context_);
  if (arguments_.flag("dry-run")) {
    require_gpus_for_dry_run(preparation, sending, backend);
    print_plan(preparation.plan->task, preparation, options, context_);
    return false;
  }
  sending.announce = [&](const std::string& id, bool /*is_new*/) {
    context_.terminal().progress(fmt::format("Task {} is {}", task.name, id), Style::Dim);
  };
  id_ = upload_and_send(preparation, sending, backend, reporter);
  return true;
}

void ScriptJob::detach(const std::string& way_back) const {
  if (context_.wants_json()) {
    print_json({{"Id", id_}});
  } else {
    Terminal::print(printable(id_) + '\n');
  }
  context_.terminal().progress("To get to it: " + context_.command_line(way_back + ' ' + id_),
                               Style::Dim);
  if (!context_.backend().abilities().reaches_nodes) {
    return;
  }
  for (const int port : request_.settings.exposed_ports) {
    context_.terminal().progress(
        "To reach its port: " + context_.command_line(fmt::format("forward {} {}", id_, port)),
        Style::Dim);
  }
}

Job ScriptJob::wait(WatchOptions options, const std::string& way_back, Reporter& reporter) const {
  std::vector<Job> unfinished;
  options.are_new = true;
  options.patterns = context_.cause_patterns();
  options.notifier = context_.notifier();
  options.on_early_end = [&](std::vector<Job> jobs) { unfinished = std::move(jobs); };
  try {
    return watch({id_}, options, context_.backend(), reporter).front();
  } catch (const EndedWithPartialLog&) {
    throw;  // Nothing is left running.
  } catch (const std::exception& cause) {
    if (remote::asks_to_cancel(cause)) {
      cancel(unfinished, reporter);
    } else {
      context_.terminal().warning(
          "left-running",
          fmt::format("the task is left running\n  to get back: {}\n  to stop:     {}",
                      context_.command_line(way_back + ' ' + id_),
                      context_.command_line("cancel " + id_)));
    }
    throw;
  }
}

void ScriptJob::cancel(const std::vector<Job>& unfinished, Reporter& reporter) const {
  cancel_all(unfinished, context_, reporter);
  if (request_.settings.removes_record) {
    const InterruptsHeld held;
    watch({id_}, {.timeout = std::chrono::minutes(2)}, context_.backend(), reporter);
    remove_record();
  }
}

ExitStatus ScriptJob::conclude(const Job& job) const {
  ExitStatus status = job.progress.has_succeeded() ? ExitStatus::Done : ExitStatus::TaskKilled;
  if (const auto failure =
          remote::find_script_failure(job, context_.backend(), context_.cause_patterns())) {
    if (failure->details) {
      show_failure(job, *failure->details, /*shows_lines=*/true, context_.terminal());
    } else if (failure->cause.code != CauseCode::Unknown) {
      context_.terminal().note("cause: " + failure->cause.text());
    }
    status =
        failure->exit_code ? static_cast<ExitStatus>(*failure->exit_code) : ExitStatus::TaskFailed;
  }
  if (context_.wants_json()) {
    print_json({{"Id", job.id},
                {"Status", job.progress.status_word()},
                {"ExitCode", static_cast<int>(status)}});
  }
  if (request_.settings.removes_record) {
    remove_record();
  } else if (context_.backend().abilities().reaches_nodes) {
    context_.terminal().progress(
        "To get the files that it wrote: " + context_.command_line("fetch " + job.id), Style::Dim);
  }
  return status;
}

/// A failure is only a warning, so that the script's status is not lost.
void ScriptJob::remove_record() const {
  try {
    delete_task(id_, context_);
  } catch (const Error& error) {
    context_.terminal().warning(
        "not-deleted", fmt::format("task {} could not be deleted\n  {}", id_, error.what()));
  }
}

}  // namespace ml_task::cli
