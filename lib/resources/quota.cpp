#include "resources/quota.hpp"

#include <fmt/core.h>

#include "resources/offers.hpp"

namespace ml_task {

Amounts demand_of(const std::vector<Role>& roles, const QueueFacts& queue) {
  Amounts demand;
  for (const Role& role : roles) {
    const Shape shape = shape_of(role, queue).value_or(Shape());
    const auto replicas = static_cast<double>(role.replicas);
    demand.cpu += shape.size.cpu * replicas;
    demand.memory_gib += shape.size.memory_gib * replicas;
    if (shape.size.gpus > 0 && !shape.gpu_type.empty()) {
      demand.gpus[shape.gpu_type] += static_cast<double>(shape.size.gpus) * replicas;
    }
  }
  return demand;
}

Strings shortfalls(const Amounts& demand, const Amounts& total, const Amounts& used,
                   std::string_view held) {
  constexpr double rounding = 1e-6;
  Strings phrases;
  const auto compare = [&](std::string_view what, double needed, double available) {
    available = std::max(available, 0.0);
    if (needed > available + rounding) {
      phrases.push_back(fmt::format("{}: needs {}, {} {}, short by {}", what, format_number(needed),
                                    format_number(available), held,
                                    format_number(needed - available)));
    }
  };
  for (const auto& [type, count] : demand.gpus) {
    compare(type + " GPUs", count, total.gpus_of(type) - used.gpus_of(type));
  }
  compare("cores", demand.cpu, total.cpu - used.cpu);
  compare("memory in GiB", demand.memory_gib, total.memory_gib - used.memory_gib);
  return phrases;
}

bool is_within(const Shape& shape, const Amounts& quota) {
  // A queue with no GPU quota offers nothing on a GPU machine.
  return (shape.gpu_type.empty() || quota.all_gpus() > 0) &&
         shortfalls({shape.size.cpu,
                     shape.size.memory_gib,
                     {{shape.gpu_type, static_cast<double>(shape.size.gpus)}}},
                    quota, {}, "")
             .empty();
}

Findings check_quota(const Task& task, const QueueFacts& queue, const Quota& quota) {
  const Amounts demand = demand_of(task.roles, queue);
  if (const Strings never = shortfalls(demand, quota.total, {}, "in the quota"); !never.empty()) {
    return {
        {Severity::Error, "over-quota", "TaskRoleSpecs",
         fmt::format("the task could never start: it is above the whole quota of queue `{}`\n  {}",
                     queue.label(), join(never, "\n  ")),
         "ask for less, use a larger queue, or set `Preemptible: true` to run on idle resources"}};
  }
  if (const Strings busy = shortfalls(demand, quota.total, quota.used, "free"); !busy.empty()) {
    return {{Severity::Note, "will-wait", "TaskRoleSpecs",
             fmt::format("the task will wait until queue `{}` has enough free quota\n  {}",
                         queue.label(), join(busy, "\n  "))}};
  }
  return {};
}

}  // namespace ml_task
