#include "resources/sizing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "resources/offers.hpp"
#include "resources/quota.hpp"
#include "shell/quoting.hpp"

namespace ml_task {
namespace {

ResourceSpec min_size(const SizeWish& wish, const Role& role, const QueueFacts& queue) {
  const ResourceSpec current = shape_of(role, queue).value_or(Shape()).size;
  return {.family = current.family,
          .cpu = wish.cpu.value_or(0),
          .memory_gib = wish.memory_gib.value_or(0),
          .gpus = wish.gpus.value_or(current.gpus)};
}

/// Leaves out what was not asked for.
std::string describe_min_size(const ResourceSpec& least) {
  Strings parts{count_of(static_cast<double>(least.gpus), "GPU"), count_of(least.cpu, "core"),
                format_number(least.memory_gib) + " GiB"};
  std::erase_if(parts, [](const std::string& part) { return part.starts_with("0 "); });
  return parts.empty() ? "one core" : join(parts, ", ");
}

}  // namespace

std::optional<Shape> smallest_cover(const SizeWish& wish, const Role& role, bool is_flexible,
                                    const QueueFacts& queue) {
  const ResourceSpec least = min_size(wish, role, queue);
  const auto rank = [&](const Shape& shape) {
    // A CPU request takes a GPU machine only if the queue has no other.
    return std::tuple(least.gpus == 0 && !shape.gpu_type.empty(), shape.size.gpus,
                      least.gpus > 0 && shape.size.family != least.family, shape.size.cpu,
                      shape.size.memory_gib, shape.size.family != least.family);
  };
  std::optional<Shape> best;
  for (const Shape& shape : (is_flexible ? queue.offers : queue.flavors).value_or(Shapes())) {
    const bool fits = !queue.quota || is_within(shape, queue.quota->total);
    if (fits && covers(shape.size, least) && (least.gpus > 0 || shape.size.gpus == 0) &&
        (!best || rank(shape) < rank(*best))) {
      best = shape;
    }
  }
  return best;
}

std::optional<std::size_t> role_to_size(const Task& task, Findings& findings) {
  const auto role = task.roles.size() == 1 ? task.roles.begin()
                                           : std::ranges::find(task.roles, "worker", &Role::name);
  if (role == task.roles.end()) {
    findings.push_back(
        {Severity::Error, "no-size", "TaskRoleSpecs",
         "the task has several roles and no `worker`, so it is not clear which to size",
         "change the role with `--set`"});
    return std::nullopt;
  }
  return role - task.roles.begin();
}

Findings resize(Task& task, const SizeWish& wish, bool is_flexible, const QueueFacts& queue) {
  Findings findings;
  const std::optional<std::size_t> index = role_to_size(task, findings);
  if (!index) {
    return findings;
  }
  Role* const role = &task.roles[*index];
  const std::string key = item_key("TaskRoleSpecs", *index, "Flavor");
  const std::optional<Shape> shape = smallest_cover(wish, *role, is_flexible, queue);
  if (!shape) {
    const bool is_known = (is_flexible ? queue.offers : queue.flavors).has_value();
    return {{Severity::Error, "no-size", key,
             is_known ? fmt::format("queue `{}` has no size with at least {}", queue.label(),
                                    describe_min_size(min_size(wish, *role, queue)))
                      : "a size cannot be picked without a queue whose sizes can be read",
             is_known ? fmt::format("`ml_task queue options {}` shows what it has; for more GPUs, "
                                    "raise `RoleReplicas`",
                                    shell_quote(queue.label()))
                      : "name a queue with `--queue`"}};
  }
  role->resources = is_flexible ? decltype(role->resources)(shape->size) : NamedFlavor{shape->id};
  return {
      {Severity::Note, "sized", key,
       fmt::format("role `{}` gets the smallest size that covers the request: {} ({})", role->name,
                   is_flexible ? shape->size.family : shape->id, describe(shape->size))}};
}

}  // namespace ml_task
