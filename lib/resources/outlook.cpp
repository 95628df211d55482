#include "resources/outlook.hpp"

#include <fmt/core.h>

#include "resources/offers.hpp"
#include "resources/quota.hpp"

namespace ml_task {
namespace {

Finding obstacle(const char* code, std::string message) {
  return {.severity = Severity::Note, .code = code, .message = std::move(message)};
}

void check_whole_machines(const std::vector<Role>& roles, const QueueFacts& queue,
                          Findings& obstacles) {
  for (const IdleMachines& idle : queue.idle_machines) {
    std::int64_t needed = 0;
    for (const Role& role : roles) {
      const std::optional<Shape> shape = shape_of(role, queue);
      if (shape && shape->gpu_type == idle.gpu_type && shape->size.gpus >= idle.gpus_each) {
        needed += role.replicas;
      }
    }
    if (needed > idle.count) {
      obstacles.push_back(obstacle(
          "no-whole-machine",
          fmt::format(
              "it needs {} of {} GPUs, and the queue has {} idle; the free cards are scattered",
              count_of(static_cast<double>(needed), "whole machine"), idle.gpus_each, idle.count)));
    }
  }
}

}  // namespace

Findings obstacles_to(const std::vector<Role>& roles, bool preemptible, const QueueFacts& queue) {
  const bool quota_applies = queue.quota && !preemptible;
  Strings above_total;
  Strings above_free;
  if (quota_applies) {
    const Amounts demand = demand_of(roles, queue);
    above_total = shortfalls_in_total(demand, *queue.quota);
    above_free = shortfalls_in_free(demand, *queue.quota);
  }
  if (!above_total.empty()) {
    return {
        obstacle("never-fits", "it can never start, since it is above the queue's whole quota\n  " +
                                   join(above_total, "\n  "))};
  }
  Findings obstacles;
  if (!queue.accepts_tasks) {
    obstacles.push_back(obstacle("queue-paused", "the queue is paused or closed"));
  }
  if (quota_applies && queue.is_over_quota) {
    obstacles.push_back(
        obstacle("queue-over-quota",
                 "the queue is over its quota, so work has to end before more can start"));
  }
  if (!above_free.empty()) {
    obstacles.push_back(
        obstacle("short-of-quota", "it is short of free quota\n  " + join(above_free, "\n  ")));
  } else if (!preemptible) {
    check_whole_machines(roles, queue, obstacles);
  }
  return obstacles;
}

std::optional<double> price_per_hour(const std::vector<Role>& roles, const QueueFacts& queue) {
  double price = 0;
  for (const Role& role : roles) {
    const std::optional<Shape> shape = shape_of(role, queue);
    if (!shape || !shape->price_per_hour) {
      return std::nullopt;
    }
    price += *shape->price_per_hour * static_cast<double>(role.replicas);
  }
  return price;
}

}  // namespace ml_task
