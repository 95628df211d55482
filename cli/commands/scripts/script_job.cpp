#include "cli/commands/scripts/script_job.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "cli/commands/tasks/deletion.hpp"
#include "cli/commands/tasks/submission.hpp"
#include "cli/commands/tasks/waiting.hpp"
#include "cli/options/code_options.hpp"
#include "cli/options/task_options.hpp"
#include "cli/views/plan_text.hpp"
#include "flows/log_reader.hpp"
#include "remote/script_task.hpp"
#include "task/writer.hpp"
#include "util/interrupt.hpp"
#include "util/json.hpp"
#include "util/unicode.hpp"

namespace ml_task::cli {

SnapshotOptions snapshot_options_for(const RunRequest& request, const Arguments& arguments,
                                     Context& context) {
  SnapshotOptions options = read_snapshot_options(arguments, context);
  options.left_out = {".ml_task", ".vscode"};
  const Path root = request.project ? request.project->root() : Path();
  for (const std::string& file : request.settings.env_files) {
    options.env_files.push_back(root / file);
  }
  return options;
}

void require_uploaded(const remote::RunSettings& settings, const Snapshot& snapshot) {
  const std::string folder = (Path(settings.work_dir) / "").lexically_normal().parent_path();
  for (const std::string& path :
       {settings.file, folder.starts_with('/') || folder == "." ? "" : folder}) {
    if (!path.empty() && std::ranges::count(snapshot.entries, path, &CodeEntry::path) == 0) {
      throw Error(
          ErrorKind::Invalid,
          fmt::format("`{}` is not among what is uploaded from {}", path, snapshot.base.native()),
          "check `.gitignore` and `.mltaskignore`, or name another folder with `--project`");
    }
  }
}

ScriptReporter::ScriptReporter(std::vector<int> exposed_ports, Context& context)
    : Reporter(context.terminal(), {.is_aside = context.wants_json()}),
      context_(context),
      ports_to_expose_(std::move(exposed_ports)),
      forwards_(context.terminal()) {}

void ScriptReporter::status_changed(const Job& job) {
  Reporter::status_changed(job);
  job_ = job;
  if (job.progress.status == Status::Running && context_.backend().abilities().reaches_nodes) {
    for (const int port : std::exchange(ports_to_expose_, {})) {
      forwards_.expose(port, reach());
    }
  }
}

void ScriptReporter::log_lines(const std::vector<LogLine>& lines) {
  Reporter::log_lines(lines);
  forwards_.show_failures();
}

remote::Reach ScriptReporter::reach() const {
  return reach_of(job_, choose_instance(job_, ""), context_.backend().access());
}

bool ScriptJob::submit(const std::string& command, bool needs_logs) {
  const remote::RunSettings& settings = request_.settings;
  Backend& backend = context_.backend(read_backend_options(arguments_));
  Task task = remote::task_for(settings, command,
                               request_.project ? (request_.project->root() / "").string() : "");
  if (task.image_url.empty() && backend.abilities().runs_images) {
    throw Error(ErrorKind::Invalid, "the task needs an image",
                "add `--image URL`, or set `Image` in the profile");
  }
  task.image_url = task.image_url.empty() ? no_image : task.image_url;

  SubmitOptions options = read_check_options(arguments_, context_.profile());
  options.size = settings.size;
  options.code = snapshot_options_for(request_, arguments_, context_);
  TaskFile file(nullptr, to_document(task), {});
  Reporter reporter(context_.terminal());
  const Preparation preparation = check_and_plan(file, options, backend, reporter);
  if (preparation.code) {
    require_uploaded(settings, preparation.code->snapshot);
  }
  warn_of_losses(task);
  if (needs_logs) {
    backend.logs().check_access();
  }
  if (arguments_.flag("dry-run")) {
    print_plan(preparation.plan->task, preparation, options, context_);
    return false;
  }
  SendOptions sending = default_send_options(context_);
  sending.announce = [&](const std::string& id, bool /*is_new*/) {
    context_.terminal().progress(fmt::format("Task {} is {}", task.name, id), Style::Dim);
  };
  id_ = upload_and_send(preparation, sending, backend, reporter);
  return true;
}

void ScriptJob::warn_of_losses(const Task& task) const {
  if (context_.backend().abilities().reaches_nodes) {
    return;
  }
  if (!request_.settings.exposed_ports.empty()) {
    context_.terminal().warning(
        "the platform's API has no field for `--expose`, so no port is forwarded");
  }
  if (std::ranges::all_of(task.storages, &Storage::read_only)) {
    context_.terminal().warning(
        "the task has no storage to write to, so its files go when it ends\n  to keep results, "
        "write them to a `--mount tos://BUCKET/FOLDER:/PATH`");
  }
}

void ScriptJob::detach(const std::string& way_back) const {
  context_.wants_json() ? print_json({{"Id", id_}}) : Terminal::print(printable(id_) + '\n');
  context_.terminal().progress("To get to it: " + context_.command_line(way_back + ' ' + id_),
                               Style::Dim);
  for (const int port : !context_.backend().abilities().reaches_nodes
                            ? std::vector<int>()
                            : request_.settings.exposed_ports) {
    context_.terminal().progress(
        "To reach its port: " + context_.command_line(fmt::format("forward {} {}", id_, port)),
        Style::Dim);
  }
}

Job ScriptJob::wait(WatchOptions options, const std::string& way_back, Reporter& reporter) const {
  std::vector<Job> unfinished;
  options.are_new = true;
  options.on_early_end = [&](std::vector<Job> jobs) { unfinished = std::move(jobs); };
  try {
    return watch({id_}, options, context_.backend(), reporter).front();
  } catch (const EndedWithPartialLog&) {
    throw;  // nothing is left running
  } catch (const std::exception& cause) {
    const auto* const interrupt = dynamic_cast<const Interrupted*>(&cause);
    if (interrupt != nullptr && interrupt->signal != SIGHUP) {
      cancel_all(unfinished, context_, reporter);
      if (request_.settings.removes_record) {
        const InterruptsHeld held;
        watch({id_}, {.timeout = std::chrono::minutes(2)}, context_.backend(), reporter);
        remove_if_asked();
      }
    } else {
      context_.terminal().warning(fmt::format(
          "the task is left running\n  to get back: {}\n  to stop:     {}",
          context_.command_line(way_back + ' ' + id_), context_.command_line("cancel " + id_)));
    }
    throw;
  }
}

ExitStatus ScriptJob::conclude(const Job& job) const {
  Backend& backend = context_.backend();
  const bool has_failed = !job.progress.has_succeeded() && job.progress.status != Status::Killed;
  const Autopsy autopsy = has_failed ? examine_failure(job, backend) : Autopsy();
  if (autopsy.instance && autopsy.lines_from != choose_instance(job, "")) {
    show_autopsy(job, autopsy, true, context_.terminal());
  }
  const std::optional<std::int64_t> code =
      autopsy.instance ? autopsy.instance->exit_code : std::nullopt;
  ExitStatus status = job.progress.has_succeeded() ? ExitStatus::Done : ExitStatus::TaskKilled;
  if (has_failed) {
    status =
        code > 0 && code <= UINT8_MAX ? static_cast<ExitStatus>(*code) : ExitStatus::TaskFailed;
  }
  if (context_.wants_json()) {
    print_json({{"Id", job.id},
                {"Status", job.progress.status_word()},
                {"ExitCode", static_cast<int>(status)}});
  }
  if (backend.abilities().reaches_nodes && !request_.settings.removes_record) {
    context_.terminal().progress(
        "To get the files that it wrote: " + context_.command_line("fetch " + job.id), Style::Dim);
  }
  remove_if_asked();
  return status;
}

/// A record that stays is no reason to lose the script's status.
void ScriptJob::remove_if_asked() const {
  try {
    if (request_.settings.removes_record) {
      delete_task(id_, context_);
    }
  } catch (const Error& error) {
    context_.terminal().warning(
        fmt::format("task {} could not be deleted\n  {}", id_, error.what()));
  }
}

}  // namespace ml_task::cli
