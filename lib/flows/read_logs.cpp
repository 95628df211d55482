#include "flows/read_logs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "util/interrupt.hpp"

namespace ml_task {
namespace {

constexpr Duration shortest_poll{100};
constexpr Duration longest_poll{2000};

/// Whether there were any lines.
bool drain(LogCursor& cursor, Events& events) {
  bool any = false;
  for (LogPage page; !page.drained;) {
    page = cursor.read();
    any = any || !page.lines.empty();
    events.log_lines(page.lines);
  }
  return any;
}

}  // namespace

InstanceName choose_instance(const Job& job, const std::string& name) {
  if (name.empty()) {
    for (const char* const leader : {"chief", "head", "worker"}) {
      if (std::ranges::count(job.roles, leader, &Role::name) > 0) {
        return {.role = leader};
      }
    }
    return {.role = job.roles.empty() ? "worker" : job.roles.front().name};
  }
  const std::optional<InstanceName> wanted = parse_instance_name(name, job.id);
  Strings ranges;
  for (const Role& role : job.roles) {
    if (wanted && equal_ignoring_case(wanted->role, role.name) && wanted->index < role.replicas) {
      return {.role = role.name, .index = wanted->index};
    }
    ranges.push_back(role.replicas == 1
                         ? role.name + "_0"
                         : fmt::format("{0}_0 to {0}_{1}", role.name, role.replicas - 1));
  }
  throw Error(ErrorKind::NotFound, fmt::format("task {} has no instance `{}`", job.id, name),
              "it has " + join(ranges, ", "));
}

void read_log(const Job& job, const LogQuery& query, std::optional<std::size_t> most, Logs& logs,
              Events& events) {
  const std::unique_ptr<LogCursor> cursor = logs.open(job, query);
  for (LogPage page; !page.drained && most != 0U;) {
    page = cursor->read();
    if (most) {
      page.lines.resize(std::min(page.lines.size(), *most));
      *most -= page.lines.size();
    }
    events.log_lines(page.lines);
  }
}

Job follow_log(Job job, const LogQuery& query, Backend& backend, Events& events) {
  const std::unique_ptr<LogCursor> cursor = backend.logs().open(job, query);
  std::string reported_status;
  for (Duration poll = shortest_poll; !job.progress.has_ended();) {
    if (std::exchange(reported_status, job.progress.status_word()) != job.progress.status_word()) {
      events.status_changed(job);
      poll = shortest_poll;
    }
    poll = drain(*cursor, events) ? shortest_poll * 2 : std::min(poll * 5 / 4, longest_poll);
    pause_for(poll);
    job = backend.jobs().status({job.id}).front();
  }
  // The last lines may still be on their way.
  const Time all_in = std::min(job.progress.finished.value_or(now()), now()) + backend.logs().lag();
  while (now() < all_in) {
    drain(*cursor, events);
    pause_for(std::min(longest_poll, all_in - now()));
  }
  drain(*cursor, events);
  return job;
}

}  // namespace ml_task
