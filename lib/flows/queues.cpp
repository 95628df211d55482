#include "flows/queues.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "resources/outlook.hpp"

namespace ml_task {
namespace {

constexpr std::int64_t default_priority = 4;

auto turn_of(const Job& job) {
  return std::tuple(-job.priority.value_or(default_priority), job.created.value_or(Time::max()));
}

}  // namespace

QueueReading read_named_queue(const std::string& name_or_id, const std::string& default_queue,
                              Detail detail, Capacity& capacity) {
  const std::string wanted = name_or_id.empty() ? default_queue : name_or_id;
  std::vector<QueueFacts> queues = capacity.queues();
  Strings names;
  std::ranges::transform(queues, std::back_inserter(names), &QueueFacts::label);
  std::erase_if(queues, [&](const QueueFacts& queue) {
    return !wanted.empty() && queue.id != wanted && queue.name != wanted;
  });
  if (queues.size() != 1) {
    throw Error(queues.empty() ? ErrorKind::NotFound : ErrorKind::Invalid,
                queues.empty() ? fmt::format("there is no queue `{}`", wanted)
                               : "it is not clear which queue is meant",
                names.empty() ? "check the region"
                              : fmt::format("name {}, or give its id", list_choices(names)));
  }
  // The allowlist's probe needs some image, which it never pulls.
  return capacity.read_queue({.image_url = "python:3.10", .queue_id = queues.front().id}, "",
                             detail);
}

Occupants occupants_of(const QueueFacts& queue, Jobs& jobs) {
  Occupants occupants;
  std::vector<Job> all =
      jobs.list({.statuses = {Status::Initialized, Status::Queue, Status::Staging, Status::Running,
                              Status::Killing, Status::Unknown, Status::SuccessHolding,
                              Status::FailedHolding},
                 .queue_id = queue.id,
                 .max_ended = 300,
                 .includes_everybodys = true});
  std::ranges::reverse(all);
  for (Job& job : all) {
    (job.progress.status <= Status::Queue ? occupants.waiting : occupants.running)
        .push_back(std::move(job));
  }
  std::ranges::stable_sort(occupants.waiting, {}, turn_of);
  return occupants;
}

std::vector<Job> jobs_ahead_of(const Job& task, const Occupants& occupants,
                               const QueueFacts& queue) {
  std::vector<Job> ahead;
  for (const Job& other : occupants.waiting) {
    if (other.id == task.id || task.preemptible || turn_of(other) > turn_of(task)) {
      break;
    }
    const Findings obstacles = obstacles_to(other.roles, other.preemptible, queue);
    if (!other.preemptible && !obstacles.empty() && obstacles.front().code != "never-fits") {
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
      if (listed.id == except_id || !obstacles_to(task.roles, task.preemptible, listed).empty() ||
          ++read > max_read) {
        continue;
      }
      Task moved = task;
      moved.queue_id = listed.id;
      moved.queue_name.clear();
      const CheckedTask checked = check_against_queue(moved, backend, options);
      const Job newcomer{.preemptible = task.preemptible, .priority = task.priority};
      if (!has_errors(checked.findings) &&
          obstacles_to(checked.task.roles, task.preemptible, checked.queue).empty() &&
          jobs_ahead_of(newcomer, occupants_of(checked.queue, backend.jobs()), checked.queue)
              .empty()) {
        names.push_back(listed.label());
      }
    }
  } catch (const Error&) {
    return names;
  }
  return names;
}

}  // namespace ml_task
