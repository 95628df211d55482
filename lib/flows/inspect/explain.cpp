#include "flows/inspect/explain.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "flows/inspect/explain_wait.hpp"
#include "flows/inspect/failure.hpp"
#include "flows/jobs/retry_chain.hpp"
#include "resources/offers.hpp"
#include "resources/sizing.hpp"
#include "shell/quoting.hpp"

namespace ml_task {
namespace {

/// Suggests the next larger size that the job's queue offers.
Inference out_of_memory(std::string text, const Job& job, const Task& task,
                        const FailureDetails& details, Backend& backend) {
  Inference inference{"out-of-memory", std::move(text)};
  const auto role = std::ranges::find(job.roles, details.lines_from.role, &Role::name);
  if (job.queue_id.empty() || role == job.roles.end()) {
    return inference;
  }
  const QueueFacts queue = backend.capacity().read_queue(task, "", Detail::Allowlist).facts;
  const ResourceSpec size = shape_of(*role, queue).value_or(Shape()).size;
  const bool is_flexible =
      queue.allowlist() == Allowlist::Listed && !backend.abilities().needs_named_flavors(task);
  const std::optional<Shape> larger = smallest_cover(
      {.cpu = size.cpu, .memory_gib = size.memory_gib + 1}, *role, is_flexible, queue);
  const bool can_resize = larger && (job.roles.size() == 1 || role->name == "worker");
  if (can_resize) {
    inference.commands = {fmt::format("rerun {} --gpus {} --cpu {} --memory {}", job.id,
                                      larger->size.gpus, format_number(larger->size.cpu),
                                      format_number(larger->size.memory_gib))};
  } else {
    inference.commands = {"queue options " + shell_quote(queue.label())};
  }
  return inference;
}

/// Returns what the shell means by an exit code, after a colon. It is empty for a program's own
/// code.
std::string meaning_of(std::int64_t exit_code) {
  static const std::map<std::int64_t, std::string> meanings{
      {126, "a file could not be run; check its permissions and its `#!` line"},
      {127, "a command was not found; check its spelling and the PATH"},
      {132, "the program was built for another kind of CPU"},
      {134, "the program aborted"},
      {135, "a bus error, as when `/dev/shm` is full"},
      {139, "the program crashed with a segmentation fault"},
      {143, "it was told to stop, with SIGTERM"}};
  return meanings.contains(exit_code) ? ": " + meanings.at(exit_code) : "";
}

Inference explain_failure(const Job& job, const Task& task, const FailureDetails& details,
                          Backend& backend) {
  constexpr std::int64_t killed_code = 137;
  const std::string who = details.lines_from.text();
  const std::string logs = fmt::format("logs {} -i {}", job.id, who);
  if (details.guard) {
    return {details.guard->is_stall() ? "stalled" : "fail-on",
            fmt::format("the guard ended {}: {}", who, details.guard->text),
            {logs}};
  }
  if (job.progress.cause == EndCause::OutOfMemory) {
    return out_of_memory(who + " used more than its memory", job, task, details, backend);
  }
  if (std::ranges::any_of(details.last_lines, [](const LogLine& line) {
        return contains(line.text, "CUDA out of memory");
      })) {
    return {"out-of-gpu-memory",
            "its log says that a GPU ran out of memory; a smaller batch would need less",
            {logs}};
  }
  if (details.instance && details.instance->exit_code == killed_code) {
    return out_of_memory(
        who + " was killed with SIGKILL, most likely for using more than its memory", job, task,
        details, backend);
  }
  if (!details.instance) {
    return {"command-failed", "it failed, and no instance has an exit code to say where", {logs}};
  }
  return {"command-failed",
          fmt::format("the command failed on {}{}", who, meaning_of(*details.instance->exit_code)),
          {logs}};
}

/// The back end may not say that a deadline ended a job, so this also goes by how long it ran.
bool has_reached_deadline(const Progress& progress, Seconds deadline) {
  if (progress.cause == EndCause::Deadline) {
    return true;
  }
  if (progress.cause == EndCause::Cancelled || deadline <= Seconds() || !progress.launched) {
    return false;
  }
  // Times come in whole seconds.
  return progress.finished >= *progress.launched + deadline - Seconds(1);
}

Inference explain_end(const Job& job, const Task& task, const FailureDetails& details,
                      Backend& backend) {
  const Progress& progress = job.progress;
  const Seconds deadline = task.deadline.value_or(Seconds());
  if (progress.cause == EndCause::Preempted) {
    return {"preempted",
            "its resources were taken back for other work",
            {fmt::format("rerun {} --preemptible=false", job.id)}};
  }
  if (progress.cause == EndCause::MachineFailure) {
    return {
        "machine-failure", "its machine failed, through no fault of the task", {"rerun " + job.id}};
  }
  if (progress.status != Status::Killed) {
    return explain_failure(job, task, details, backend);
  }
  if (progress.cause == EndCause::StoppedEarly) {
    return {"stopped-early",
            "its sweep stopped it early, because other trials were doing better",
            {"logs " + job.id}};
  }
  if (progress.cause == EndCause::Deadline && deadline == Seconds() &&
      task.guard.continuations == 0) {
    return {"deadline",
            "it reached its queue's time limit",
            {fmt::format("rerun {} --set ActiveDeadlineSeconds=24h", job.id)}};
  }
  const bool is_out_of_time = has_reached_deadline(progress, task.total_time().value_or(Seconds()));
  if (is_out_of_time && task.guard.continuations > 0) {
    return {"deadline",
            fmt::format("it reached its time limit for the last time, with `Continue: {}`",
                        task.guard.continuations),
            {fmt::format("rerun {} --resume", job.id)}};
  }
  if (is_out_of_time) {
    return {
        "deadline",
        fmt::format("it ran for all of its `ActiveDeadlineSeconds`, {}", format_duration(deadline)),
        {fmt::format("rerun {} --set ActiveDeadlineSeconds={}", job.id, 2 * deadline.count())}};
  }
  return {"cancelled", "somebody cancelled it", {"rerun " + job.id}};
}

void add_failure(const Task& task, Backend& backend, Explanation& explanation) {
  const Job& job = explanation.job;
  const FailureDetails details = examine_failure(job, backend);
  if (details.instance) {
    explanation.said.push_back(fmt::format("{} has exit code {}", details.instance->name.text(),
                                           *details.instance->exit_code));
  }
  explanation.inferred = {explain_end(job, task, details, backend)};
  const bool is_not_its_fault =
      job.progress.cause == EndCause::Preempted || job.progress.cause == EndCause::MachineFailure;
  const Continuation continuation = continuation_of(job.id, backend.jobs());
  if (continuation.retry_due || continuation.next) {
    // Advice to run it again would make a second task.
    explanation.inferred.front().commands.clear();
    explanation.inferred.push_back(
        {"retried", "it carries on as another task, or is about to", {"wait " + job.id}});
  } else if (is_not_its_fault && !task.retry.enabled) {
    explanation.inferred.push_back(
        {"no-retries", "it was not started again, because it has no `RetryOptions`"});
  }
}

}  // namespace

Explanation explain(const std::string& id, Backend& backend) {
  const auto [job, task, left_out] = backend.jobs().describe({id}).front();
  const Progress& progress = job.progress;
  Explanation explanation{.job = job, .said = {"its state is " + progress.native_status}};
  if (!progress.reason.empty()) {
    explanation.said.push_back(progress.reason);
  }
  if (progress.status <= Status::Queue) {
    explanation.inferred = explain_wait(job, task, backend);
  } else if (progress.status == Status::Unknown) {
    explanation.inferred = {
        {"unknown-state",
         "ml_task does not know that state, and takes it to mean that the task has not ended",
         {"wait " + id}}};
  } else if (!progress.has_ended()) {
    explanation.inferred = {
        {"started",
         progress.status == Status::Staging
             ? "it has its resources, and is pulling its image or mounting its storages"
             : "it has started, and is not waiting",
         {"logs -f " + id}}};
  } else if (!progress.has_succeeded()) {
    add_failure(task, backend, explanation);
  }
  return explanation;
}

}  // namespace ml_task
