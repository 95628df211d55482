#include "resources/conversion.hpp"

#include <fmt/core.h>

#include <cmath>

#include "resources/offers.hpp"
#include "shell/quoting.hpp"

namespace ml_task {
namespace {

bool is_loss(const ResourceSpec& before, const ResourceSpec& after) {
  return (after.cpu - before.cpu) + (after.memory_gib - before.memory_gib) < 0;
}

/// Returns text such as "loses 1 core and 11 GiB".
std::string change_between(const ResourceSpec& before, const ResourceSpec& after) {
  const double cores = after.cpu - before.cpu;
  const double memory = after.memory_gib - before.memory_gib;
  if (cores == 0 && memory == 0) {
    return "keeps its size";
  }
  return fmt::format("{} {} and {} GiB", is_loss(before, after) ? "loses" : "gains",
                     count_of(std::abs(cores), "core"), format_number(std::abs(memory)));
}

Finding finding_on(std::size_t index, Severity severity, const char* code, std::string message,
                   std::string help = {}) {
  return {severity, code, item_key("TaskRoleSpecs", index, "Flavor"), std::move(message),
          std::move(help)};
}

/// Converts a role that has a named flavor, if it can. The finding says what was done.
Finding make_role_flexible(std::size_t index, Role& role, const QueueFacts& queue) {
  const std::string id = role.flavor()->id;
  const Shape* const flavor = queue.find_flavor(id);
  if (flavor == nullptr) {
    return finding_on(
        index, Severity::Warning, "unknown-flavor",
        fmt::format("role `{}` is left as it is: the size of `{}` is not known", role.name, id),
        "`ml_task flavors` lists the flavors");
  }
  const std::optional<ResourceSpec> spec = convert_flavor(*flavor, queue);
  if (!spec) {
    return finding_on(
        index, Severity::Warning, "no-match",
        fmt::format(
            "role `{}` is left as it is: queue `{}` offers nothing that keeps half of {} ({})",
            role.name, queue.label(), id, describe(flavor->size)),
        fmt::format("choose from `ml_task queue options {}`, or use another queue",
                    shell_quote(queue.label())));
  }
  role.resources = *spec;
  return finding_on(index, Severity::Note, "converted",
                    fmt::format("each instance of role `{}` {}: {} becomes {}", role.name,
                                change_between(flavor->size, *spec), id, describe(*spec)));
}

/// Converts a role that has a flexible request, if it can. The finding says what was done.
Finding give_role_a_flavor(std::size_t index, Role& role, const QueueFacts& queue) {
  const ResourceSpec spec = *role.spec();
  const Shapes flavors = covering_flavors(spec, queue);
  if (flavors.empty() || flavors.front().size.gpus != spec.gpus) {
    return finding_on(
        index, Severity::Warning, "no-match",
        fmt::format("role `{}` is left as it is: no flavor covers {} with as many GPUs", role.name,
                    describe(spec)),
        "choose from `ml_task flavors`");
  }
  const Shape& flavor = flavors.front();
  role.resources = NamedFlavor{flavor.id};
  return finding_on(index, Severity::Note, "converted",
                    fmt::format("each instance of role `{}` {}: {} becomes {}", role.name,
                                change_between(spec, flavor.size), describe(spec), flavor.id));
}

}  // namespace

Verdict to_flexible(Task task, const QueueFacts& queue) {
  Findings findings;
  for (std::size_t i = 0; i < task.roles.size(); ++i) {
    if (task.roles[i].flavor() != nullptr) {
      findings.push_back(make_role_flexible(i, task.roles[i], queue));
    }
  }
  return {.task = std::move(task), .findings = std::move(findings)};
}

Findings drawbacks_of_flexible(const Task& task, const QueueFacts& queue) {
  Findings drawbacks;
  for (std::size_t i = 0; i < task.roles.size(); ++i) {
    const NamedFlavor* const before = task.roles[i].flavor();
    if (before == nullptr) {
      continue;
    }
    Role role = task.roles[i];
    const Finding finding = make_role_flexible(i, role, queue);
    const ResourceSpec* const after = role.spec();
    if (after == nullptr || is_loss(queue.find_flavor(before->id)->size, *after)) {
      drawbacks.push_back(finding);
    }
  }
  return drawbacks;
}

Verdict to_flavors(Task task, const QueueFacts& queue) {
  Findings findings;
  for (std::size_t i = 0; i < task.roles.size(); ++i) {
    if (task.roles[i].spec() != nullptr) {
      findings.push_back(give_role_a_flavor(i, task.roles[i], queue));
    }
  }
  return {.task = std::move(task), .findings = std::move(findings)};
}

}  // namespace ml_task
