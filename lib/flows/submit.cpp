#include "flows/submit.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "resources/rules.hpp"
#include "util/interrupt.hpp"
#include "util/random.hpp"

namespace ml_task {
namespace {

Detail detail_needed(const Task& task, const SubmitOptions& options) {
  if (!options.check) {
    return Detail::Identity;
  }
  const bool is_flexible =
      std::ranges::any_of(task.roles, [](const Role& role) { return role.spec() != nullptr; });
  return is_flexible || options.convert ? Detail::Allowlist : Detail::Resources;
}

/// Looks for the job whose creation got no clear reply.
std::string settle(const Plan& plan, const Error& cause, Time sent_at, Jobs& jobs, Events& events) {
  const std::string advice = fmt::format(
      "before submitting again, wait a minute and look for it: ml_task list --all --name {}",
      shell_quote(plan.task.name));
  std::string lookup = "it is not listed yet";
  try {
    if (const std::vector<Job> found = jobs.find(plan.task.name, plan.key, sent_at);
        !found.empty()) {
      events.warning(fmt::format("{}\n  the task was created all the same", cause.what()));
      return found.front().id;
    }
  } catch (const Error& error) {
    lookup = error.what();
  } catch (const Interrupted&) {
    events.warning("the task may have been created; " + advice);
    throw;
  }
  throw Error(
      ErrorKind::OutcomeUnknown,
      fmt::format("the task may or may not have been created, and was not sent again\n  {}\n  {}",
                  cause.what(), lookup),
      advice);
}

}  // namespace

Findings check_offline(const Task& task, const Jobs& jobs, const SubmitOptions& options) {
  Findings findings = jobs.review(task);
  if (options.check) {
    append(findings, check_resources(task));
  }
  return findings;
}

Preparation prepare_submit(const Task& task, Backend& backend, const SubmitOptions& options) {
  auto [queue, findings] =
      backend.capacity().read_queue(task, options.default_queue, detail_needed(task, options));
  Verdict verdict = options.check ? check_resources(task, queue, options.convert) : Verdict{task};
  append(findings, verdict.findings);
  if (has_errors(findings)) {
    return {.findings = std::move(findings)};
  }
  constexpr std::size_t key_length = 24;
  const SubmitKey key = SubmitKey::of(random_word(key_length), task);
  return {.findings = std::move(findings), .plan = backend.jobs().plan(verdict.task, queue, key)};
}

std::string send_once(const Plan& plan, Jobs& jobs, Events& events) {
  const Time sent_at = now();
  const SendOutcome outcome = jobs.send(plan);
  if (const auto* const refused = std::get_if<Refused>(&outcome)) {
    throw refused->error;
  }
  if (const auto* const not_sent = std::get_if<NotSent>(&outcome)) {
    const Error& error = not_sent->error;
    throw Error(error.kind(), fmt::format("{}\n  nothing was created", error.what()), error.hint());
  }
  if (const auto* const unclear = std::get_if<MaybeCreated>(&outcome)) {
    return settle(plan, unclear->error, sent_at, jobs, events);
  }
  return std::get<Created>(outcome).id;
}

}  // namespace ml_task
