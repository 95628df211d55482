#include "resources/sizing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "resources/offers.hpp"
#include "resources/quota.hpp"
#include "shell/quoting.hpp"

namespace ml_task {
namespace {

ResourceSpec min_size(const SizeRequest& request, const Role& role, const QueueFacts& queue) {
  const ResourceSpec current = shape_of(role, queue).value_or(Shape()).size;
  return {.family = current.family,
          .cpu = request.cpu.value_or(0),
          .memory_gib = request.memory_gib.value_or(0),
          .gpus = request.gpus.value_or(current.gpus)};
}

/// Leaves out what was not asked for.
std::string describe_min_size(const ResourceSpec& minimum) {
  Strings parts;
  if (minimum.gpus > 0) {
    parts.push_back(count_of(static_cast<double>(minimum.gpus), "GPU"));
  }
  if (minimum.cpu > 0) {
    parts.push_back(count_of(minimum.cpu, "core"));
  }
  if (minimum.memory_gib > 0) {
    parts.push_back(format_number(minimum.memory_gib) + " GiB");
  }
  return parts.empty() ? "one core" : join(parts, ", ");
}

/// Orders the sizes that cover `minimum`. The lowest rank is the best, and the members of the tuple
/// count in their order.
auto rank_of_cover(const Shape& shape, const ResourceSpec& minimum) {
  const bool wastes_gpu_machine = minimum.gpus == 0 && !shape.gpu_type.empty();
  const bool changes_family = shape.size.family != minimum.family;
  const bool changes_gpu_family = minimum.gpus > 0 && changes_family;
  return std::tuple(wastes_gpu_machine, shape.size.gpus, changes_gpu_family, shape.size.cpu,
                    shape.size.memory_gib, changes_family);
}

const std::optional<Shapes>& sizes_of(const QueueFacts& queue, bool is_flexible) {
  return is_flexible ? queue.offers : queue.flavors;
}

}  // namespace

std::optional<Shape> smallest_cover(const SizeRequest& request, const Role& role, bool is_flexible,
                                    const QueueFacts& queue) {
  const ResourceSpec minimum = min_size(request, role, queue);
  std::optional<Shape> best;
  for (const Shape& shape : sizes_of(queue, is_flexible).value_or(Shapes())) {
    const bool has_unwanted_gpus = minimum.gpus == 0 && shape.size.gpus > 0;
    if (has_unwanted_gpus || !covers(shape.size, minimum) || !fits_quota(shape, queue)) {
      continue;
    }
    if (!best || rank_of_cover(shape, minimum) < rank_of_cover(*best, minimum)) {
      best = shape;
    }
  }
  return best;
}

std::optional<std::size_t> role_to_size(const Task& task, Findings& findings) {
  if (task.roles.size() == 1) {
    return 0;
  }
  const auto role = std::ranges::find(task.roles, "worker", &Role::name);
  if (role == task.roles.end()) {
    findings.push_back(
        {Severity::Error, "no-size", "TaskRoleSpecs",
         "the task has several roles and no `worker`, so it is not clear which to size",
         "change the role with `--set`"});
    return std::nullopt;
  }
  return role - task.roles.begin();
}

Findings resize(Task& task, const SizeRequest& request, bool is_flexible, const QueueFacts& queue) {
  Findings findings;
  const std::optional<std::size_t> index = role_to_size(task, findings);
  if (!index) {
    return findings;
  }
  Role& role = task.roles[*index];
  const std::string key = item_key("TaskRoleSpecs", *index, "Flavor");
  if (!sizes_of(queue, is_flexible)) {
    return {{Severity::Error, "no-size", key,
             "a size cannot be picked without a queue whose sizes can be read",
             "name a queue with `--queue`"}};
  }
  const std::optional<Shape> shape = smallest_cover(request, role, is_flexible, queue);
  if (!shape) {
    return {{Severity::Error, "no-size", key,
             fmt::format("queue `{}` has no size with at least {}", queue.label(),
                         describe_min_size(min_size(request, role, queue))),
             fmt::format("`ml_task queue options {}` shows what it has; for more GPUs, raise "
                         "`RoleReplicas`",
                         shell_quote(queue.label()))}};
  }
  if (is_flexible) {
    role.resources = shape->size;
  } else {
    role.resources = NamedFlavor{shape->id};
  }
  return {
      {Severity::Note, "sized", key,
       fmt::format("role `{}` gets the smallest size that covers the request: {} ({})", role.name,
                   is_flexible ? shape->size.family : shape->id, describe(shape->size))}};
}

}  // namespace ml_task
