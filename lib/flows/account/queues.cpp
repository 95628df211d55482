#include "flows/account/queues.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "resources/known_flavors.hpp"
#include "resources/outlook.hpp"
#include "resources/quota.hpp"

namespace ml_task {
namespace {

constexpr std::int64_t default_priority = 4;

/// Returns a key that sorts jobs by priority, the highest first, and then by age.
auto turn_of(const Job& job) {
  return std::tuple(-job.priority.value_or(default_priority), job.created.value_or(Time::max()));
}

/// An empty `wanted` matches every queue.
std::string id_of_only_match(const std::vector<QueueFacts>& queues, const std::string& wanted) {
  Strings names;
  Strings matching_ids;
  for (const QueueFacts& queue : queues) {
    names.push_back(queue.label());
    if (wanted.empty() || queue.id == wanted || queue.name == wanted) {
      matching_ids.push_back(queue.id);
    }
  }
  const std::string hint = names.empty()
                               ? "check the region"
                               : fmt::format("name {}, or give its id", list_choices(names));
  if (matching_ids.empty()) {
    throw Error(ErrorKind::NotFound, fmt::format("there is no queue `{}`", wanted), hint);
  }
  if (matching_ids.size() > 1) {
    throw Error(ErrorKind::Invalid, "it is not clear which queue is meant", hint);
  }
  return matching_ids.front();
}

/// Returns nothing, after a warning, if the platform cannot be asked.
std::optional<Shapes> platform_flavors(const std::function<Shapes()>& ask_platform,
                                       Events& events) {
  try {
    return ask_platform();
  } catch (const Error& error) {
    events.warning(fmt::format("{}\n  so these are from ml_task's own short table", error.what()));
    return std::nullopt;
  }
}

bool would_start_now_in(const std::string& queue_id, Task task, const SubmitOptions& options,
                        Backend& backend) {
  task.queue_id = queue_id;
  task.queue_name.clear();
  const CheckedTask checked = check_against_queue(task, backend, options);
  if (has_errors(checked.findings) ||
      !obstacles_to(checked.task.roles, task.preemptible, checked.queue).empty()) {
    return false;
  }
  const Job newcomer{.preemptible = task.preemptible, .priority = task.priority};
  const QueueJobs occupants = jobs_in_queue(checked.queue, backend.jobs());
  return jobs_ahead_of(newcomer, occupants, checked.queue).empty();
}

}  // namespace

QueueFacts read_named_queue(const std::string& name_or_id, const std::string& default_queue,
                            Detail detail, Capacity& capacity, Events& events) {
  const std::string wanted = name_or_id.empty() ? default_queue : name_or_id;
  // The allowlist's probe needs some image, which it never pulls.
  const Task probe{.image_url = "python:3.10",
                   .queue_id = id_of_only_match(capacity.queues(), wanted)};
  QueueReading reading = capacity.read_queue(probe, "", detail);
  for (const Finding& finding : reading.findings) {
    events.warning(finding.message);
  }
  return std::move(reading.facts);
}

Shapes usable_offers(const QueueFacts& queue, Events& events) {
  if (!queue.offers) {
    throw Error(ErrorKind::Configuration, "the queue's combinations cannot be read",
                "ask the account's administrator for this permission");
  }
  if (queue.allowlist() == Allowlist::NotListed) {
    events.warning(
        "this account is not on the allowlist for flexible resources; `ml_task flavors` lists what "
        "it can use");
  }
  Shapes offers = *queue.offers;
  std::erase_if(offers, [&](const Shape& offer) { return !fits_quota(offer, queue); });
  return offers;
}

Shapes find_flavors(const std::string& text, const std::function<Shapes()>& ask_platform,
                    Events& events) {
  std::optional<Shapes> listed;
  if (ask_platform) {
    listed = platform_flavors(ask_platform, events);
  }
  const Shapes& all = listed ? *listed : known_flavors();
  Shapes flavors = all;
  std::erase_if(flavors, [&](const Shape& flavor) { return !contains(flavor.id, text); });
  if (!flavors.empty() || text.empty()) {
    return flavors;
  }
  const Strings similar = similar_flavors(text, all);
  const std::string hint = similar.empty() ? "" : "it is like " + list_choices(similar);
  if (listed) {
    throw Error(ErrorKind::NotFound, fmt::format("the platform lists no flavor `{}`", text), hint);
  }
  events.note(fmt::format("`{}` is not in the table, though the platform may have it{}", text,
                          hint.empty() ? "" : "; " + hint));
  return {};
}

QueueJobs jobs_in_queue(const QueueFacts& queue, Jobs& jobs) {
  QueueJobs occupants;
  std::vector<Job> all =
      jobs.list({.statuses = {Status::Initialized, Status::Queue, Status::Staging, Status::Running,
                              Status::Killing, Status::Unknown, Status::SuccessHolding,
                              Status::FailedHolding},
                 .queue_id = queue.id,
                 .max_ended = 300,
                 .includes_other_users = true});
  std::ranges::reverse(all);
  for (Job& job : all) {
    if (job.progress.status <= Status::Queue) {
      occupants.waiting.push_back(std::move(job));
    } else {
      occupants.running.push_back(std::move(job));
    }
  }
  std::ranges::stable_sort(occupants.waiting, {}, turn_of);
  return occupants;
}

std::vector<Job> jobs_ahead_of(const Job& task, const QueueJobs& occupants,
                               const QueueFacts& queue) {
  std::vector<Job> ahead;
  for (const Job& other : occupants.waiting) {
    if (other.id == task.id || task.preemptible || turn_of(other) > turn_of(task)) {
      break;
    }
    const Findings obstacles = obstacles_to(other.roles, other.preemptible, queue);
    const bool waits_for_room = !obstacles.empty() && obstacles.front().code != "never-fits";
    if (waits_for_room && !other.preemptible) {
      ahead.push_back(other);
    }
  }
  return ahead;
}

Strings queues_with_room(const Task& task, const std::string& except_id,
                         const SubmitOptions& options, Backend& backend) {
  constexpr int max_read = 6;
  Strings names;
  try {
    int read = 0;
    for (const QueueFacts& listed : backend.capacity().queues()) {
      if (listed.id == except_id || !obstacles_to(task.roles, task.preemptible, listed).empty()) {
        continue;
      }
      ++read;
      if (read > max_read) {
        break;
      }
      if (would_start_now_in(listed.id, task, options, backend)) {
        names.push_back(listed.label());
      }
    }
  } catch (const Error&) {
    return names;
  }
  return names;
}

}  // namespace ml_task
