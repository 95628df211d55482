#include "flows/audit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backend/server_clock.hpp"
#include "flows/explain.hpp"
#include "flows/queues.hpp"
#include "resources/conversion.hpp"
#include "resources/outlook.hpp"
#include "resources/quota.hpp"
#include "task/secrets.hpp"

namespace ml_task {
namespace {

std::optional<std::string> why_it_never_fits(const std::vector<Role>& roles, bool preemptible,
                                             const QueueFacts& queue) {
  const Findings obstacles = obstacles_to(roles, preemptible, queue);
  return !obstacles.empty() && obstacles.front().code == "never-fits"
             ? std::optional(obstacles.front().message)
             : std::nullopt;
}

/// Empty if a copy can be made.
std::string why_not_replaceable(const JobDetails& original, const Verdict& converted,
                                const Abilities& abilities) {
  if (original.job.progress.status > Status::Queue) {
    return "it is no longer waiting";
  }
  if (!original.left_out.empty()) {
    return "a copy would lack " + join(original.left_out, ", ");
  }
  if (!find_placeholders(original.task, Severity::Error).empty()) {
    return "it has secrets, which cannot be read back; `ml_task rerun` with `--secret-env` can "
           "copy it";
  }
  if (abilities.needs_named_flavors(original.task)) {
    return "it is private, or has a framework that needs named flavors";
  }
  const auto left = std::ranges::find(converted.findings, Severity::Warning, &Finding::severity);
  return left == converted.findings.end() ? "" : left->message;
}

}  // namespace

std::vector<AuditFinding> audit_task(const std::string& subject, const Task& task,
                                     const QueueFacts& queue) {
  const Verdict converted = to_flexible(task, queue);
  std::vector<AuditFinding> found;
  for (const Finding& finding : drawbacks_of_flexible(task, queue)) {
    const Caveat caveat = finding.code == "converted" ? Caveat::Shrinks : Caveat::NoMatch;
    found.push_back({caveat, subject, finding.message});
  }
  if (const std::optional<std::string> reason =
          why_it_never_fits(converted.task.roles, task.preemptible, queue)) {
    found.push_back({Caveat::NeverFits, subject, *reason});
  }
  return found;
}

std::vector<AuditFinding> audit_queue(const QueueFacts& queue, const std::vector<Job>& waiting) {
  std::vector<AuditFinding> found;
  const Strings excess = queue.quota
                             ? shortfalls(queue.quota->used, queue.quota->total, {}, "in the quota")
                             : Strings();
  if (queue.is_over_quota || !excess.empty()) {
    found.push_back({Caveat::OverQuota, queue.label(),
                     std::string("it holds more than its quota") + (excess.empty() ? "" : "\n  ") +
                         join(excess, "\n  ")});
  }
  for (const Job& job : waiting) {
    if (is_stuck_on_flavors(job, queue) &&
        jobs_ahead_of(job, {.waiting = waiting}, queue).empty()) {
      found.push_back(
          {Caveat::Stuck, job.id,
           fmt::format("`{}` asks for named flavors, and has waited {} although there is room",
                       job.name,
                       format_duration(server_now() - job.created.value_or(server_now())))});
    } else if (const std::optional<std::string> reason =
                   why_it_never_fits(job.roles, job.preemptible, queue)) {
      found.push_back({Caveat::NeverFits, job.id, *reason});
    }
  }
  return found;
}

std::string replace_with_flexible(const std::string& id, SendOptions options, Backend& backend,
                                  Events& events) {
  Jobs& jobs = backend.jobs();
  const JobDetails original = jobs.describe({id}).front();
  const Verdict converted = to_flexible(
      original.task, backend.capacity().read_queue(original.task, "", Detail::Resources).facts);
  if (const std::string reason = why_not_replaceable(original, converted, backend.abilities());
      !reason.empty()) {
    throw Error(ErrorKind::Refused, fmt::format("task {} is left as it is: {}", id, reason));
  }
  const Preparation copy = prepare_submit(converted.task, backend, {});
  if (!copy.plan) {
    throw Error(
        ErrorKind::Refused,
        fmt::format(
            "task {} is left as it is: {}", id,
            std::ranges::find(copy.findings, Severity::Error, &Finding::severity)->message));
  }
  options.key = "a flexible copy of " + id;
  options.before_sending = [] {};
  options.announce = [](const std::string&, bool) {};
  std::string copy_id = send_once(*copy.plan, copy.queue, options, backend, events);
  try {
    // Whoever waits for the original then goes on to the copy.
    jobs.stop_copy(id, copy_id);
  } catch (const Error& error) {
    throw Error(error.kind(),
                fmt::format("its copy {} exists, but task {} could not be stopped\n  {}", copy_id,
                            id, error.what()),
                fmt::format("run `ml_task cancel {}`, or both may run", id));
  }
  return copy_id;
}

}  // namespace ml_task
