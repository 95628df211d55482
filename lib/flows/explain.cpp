#include "flows/explain.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "flows/queues.hpp"
#include "flows/retry_chain.hpp"
#include "flows/watch.hpp"
#include "resources/conversion.hpp"
#include "resources/offers.hpp"
#include "resources/outlook.hpp"
#include "resources/sizing.hpp"
#include "shell/quoting.hpp"

namespace ml_task {
namespace {

using Inferences = std::vector<Inference>;

QueueFacts queue_of(const Task& task, Backend& backend) {
  return backend.capacity().read_queue(task, "", Detail::Allowlist).facts;
}

Inference behind(const std::vector<Job>& ahead, const std::string& queue_name) {
  constexpr std::size_t max_named = 3;
  std::string text = fmt::format("it is behind {} of higher priority or greater age",
                                 count_of(static_cast<double>(ahead.size()), "waiting task"));
  for (std::size_t i = 0; i < std::min(ahead.size(), max_named); ++i) {
    text += fmt::format("\n  {} {}, by user {}", ahead[i].id, ahead[i].name, ahead[i].creator);
  }
  return {"behind-others", text, {"queue show " + queue_name}};
}

Inferences explain_wait(const Job& job, const Task& task, Backend& backend) {
  const QueueFacts queue = queue_of(task, backend);
  const std::string queue_name = shell_quote(queue.label());
  Inferences inferred;
  if (const std::optional<Finding>& stated = job.progress.obstacle) {
    inferred.push_back(
        {stated->code,
         stated->message,
         {stated->code == "never-fits" ? "cancel " + job.id : "queue show " + queue_name}});
    if (stated->code != "behind-others" && job.progress.reason != "Resources") {
      return inferred;
    }
  }
  for (const Finding& obstacle : obstacles_to(job.roles, job.preemptible, queue)) {
    inferred.push_back(
        {obstacle.code,
         obstacle.message,
         {(obstacle.code == "never-fits" ? "queue options " : "queue show ") + queue_name}});
  }
  const bool can_ever_start = inferred.empty() || inferred.front().code != "never-fits";
  if (const std::vector<Job> ahead = jobs_ahead_of(job, occupants_of(queue, backend.jobs()), queue);
      can_ever_start && !ahead.empty() && queue.nodes() == nullptr) {
    inferred.push_back(behind(ahead, queue_name));
  }
  if (inferred.empty() && is_stuck_on_flavors(job, queue)) {
    return {{"old-style",
             "the queue has room for it, but it asks for named flavors, and such a task can stay "
             "waiting once the account has flexible resources",
             {fmt::format("queue audit {} --resubmit", queue_name)}}};
  }
  if (inferred.empty()) {
    return {{"unexplained",
             job.preemptible
                 ? "it is preemptible, so it waits for idle resources, which cannot be read"
                 : "nothing in the queue's figures holds it up; it may be about to start",
             {"wait " + job.id}}};
  }
  if (const Strings others = queues_with_room(task, queue.id, {}, backend); !others.empty()) {
    inferred.push_back({"room-elsewhere",
                        "it should start now in queue " + list_choices(others),
                        {fmt::format("rerun {} --queue {}", job.id, shell_quote(others.front())),
                         "cancel " + job.id}});
  }
  return inferred;
}

Inference out_of_memory(std::string text, const Job& job, const Task& task, const Autopsy& autopsy,
                        Backend& backend) {
  Inference inference{"out-of-memory", std::move(text)};
  const auto role = std::ranges::find(job.roles, autopsy.lines_from.role, &Role::name);
  if (job.queue_id.empty() || role == job.roles.end()) {
    return inference;
  }
  const QueueFacts queue = queue_of(task, backend);
  const ResourceSpec size = shape_of(*role, queue).value_or(Shape()).size;
  const bool is_flexible =
      queue.allowlist() == Allowlist::Listed && !backend.abilities().needs_named_flavors(task);
  const std::optional<Shape> larger = smallest_cover(
      {.cpu = size.cpu, .memory_gib = size.memory_gib + 1}, *role, is_flexible, queue);
  const bool can_resize = larger && (job.roles.size() == 1 || role->name == "worker");
  inference.commands = {can_resize ? fmt::format("rerun {} --gpus {} --cpu {} --memory {}", job.id,
                                                 larger->size.gpus, format_number(larger->size.cpu),
                                                 format_number(larger->size.memory_gib))
                                   : "queue options " + shell_quote(queue.label())};
  return inference;
}

/// What the shell means by an exit code; empty for one of the program's own.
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

Inference explain_failure(const Job& job, const Task& task, const Autopsy& autopsy,
                          Backend& backend) {
  constexpr std::int64_t killed_code = 137;
  const std::string who = autopsy.lines_from.text();
  const std::string logs = fmt::format("logs {} -i {}", job.id, who);
  if (job.progress.cause == EndCause::OutOfMemory) {
    return out_of_memory(who + " used more than its memory", job, task, autopsy, backend);
  }
  if (std::ranges::any_of(autopsy.last_lines, [](const LogLine& line) {
        return contains(line.text, "CUDA out of memory");
      })) {
    return {"out-of-gpu-memory",
            "its log says that a GPU ran out of memory; a smaller batch would need less",
            {logs}};
  }
  if (autopsy.instance && autopsy.instance->exit_code == killed_code) {
    return out_of_memory(
        who + " was killed with SIGKILL, most likely for using more than its memory", job, task,
        autopsy, backend);
  }
  return {"command-failed",
          autopsy.instance ? fmt::format("the command failed on {}{}", who,
                                         meaning_of(*autopsy.instance->exit_code))
                           : "it failed, and no instance has an exit code to say where",
          {logs}};
}

Inference explain_end(const Job& job, const Task& task, const Autopsy& autopsy, Backend& backend) {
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
    return explain_failure(job, task, autopsy, backend);
  }
  if (progress.cause == EndCause::StoppedEarly) {
    return {"stopped-early",
            "its sweep stopped it early, because other trials were doing better",
            {"logs " + job.id}};
  }
  if (progress.cause == EndCause::Deadline && deadline == Seconds()) {
    return {"deadline",
            "it reached its queue's time limit",
            {fmt::format("rerun {} --set ActiveDeadlineSeconds=24h", job.id)}};
  }
  // Times come in whole seconds.
  if (progress.cause == EndCause::Deadline ||
      (progress.cause != EndCause::Cancelled && deadline > Seconds() && progress.launched &&
       progress.finished >= *progress.launched + deadline - Seconds(1))) {
    return {
        "deadline",
        fmt::format("it ran for all of its `ActiveDeadlineSeconds`, {}", format_duration(deadline)),
        {fmt::format("rerun {} --set ActiveDeadlineSeconds={}", job.id, 2 * deadline.count())}};
  }
  return {"cancelled", "somebody cancelled it", {"rerun " + job.id}};
}

}  // namespace

bool is_stuck_on_flavors(const Job& job, const QueueFacts& queue) {
  return job.progress.status == Status::Queue && !job.preemptible &&
         queue.allowlist() == Allowlist::Listed &&
         std::ranges::any_of(job.roles,
                             [](const Role& role) { return role.flavor() != nullptr; }) &&
         obstacles_to(to_flexible({.roles = job.roles}, queue).task.roles, false, queue).empty();
}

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
    const Autopsy autopsy = examine_failure(job, backend);
    if (autopsy.instance) {
      explanation.said.push_back(fmt::format("{} has exit code {}", autopsy.instance->name.text(),
                                             *autopsy.instance->exit_code));
    }
    explanation.inferred = {explain_end(job, task, autopsy, backend)};
    // Running it again would then make a second task.
    if (backend.jobs().expected_retry(id) || successor_of(job, backend.jobs())) {
      explanation.inferred.front().commands.clear();
      explanation.inferred.push_back(
          {"retried", "it carries on as another task, or is about to", {"wait " + id}});
    }
  }
  return explanation;
}

}  // namespace ml_task
