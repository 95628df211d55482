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

/// "loses 1 core and 11 GiB"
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

}  // namespace

Verdict to_flexible(Task task, const QueueFacts& queue) {
  Findings findings;
  for (std::size_t i = 0; i < task.roles.size(); ++i) {
    Role& role = task.roles[i];
    if (role.flavor() == nullptr) {
      continue;
    }
    const std::string id = role.flavor()->id;
    const Shape* const flavor = queue.find_flavor(id);
    if (flavor == nullptr) {
      findings.push_back(finding_on(
          i, Severity::Warning, "unknown-flavor",
          fmt::format("role `{}` is left as it is: the size of `{}` is not known", role.name, id),
          "`ml_task flavors` lists the flavors"));
    } else if (const std::optional<ResourceSpec> spec = convert_flavor(*flavor, queue)) {
      findings.push_back(
          finding_on(i, Severity::Note, "converted",
                     fmt::format("each instance of role `{}` {}: {} becomes {}", role.name,
                                 change_between(flavor->size, *spec), id, describe(*spec))));
      role.resources = *spec;
    } else {
      findings.push_back(finding_on(
          i, Severity::Warning, "no-match",
          fmt::format(
              "role `{}` is left as it is: queue `{}` offers nothing that keeps half of {} ({})",
              role.name, queue.label(), id, describe(flavor->size)),
          fmt::format("choose from `ml_task queue options {}`, or use another queue",
                      shell_quote(queue.label()))));
    }
  }
  return {.task = std::move(task), .findings = std::move(findings)};
}

Findings drawbacks_of_flexible(const Task& task, const QueueFacts& queue) {
  Verdict converted = to_flexible(task, queue);
  for (std::size_t i = 0; i < task.roles.size(); ++i) {
    const NamedFlavor* const before = task.roles[i].flavor();
    const ResourceSpec* const after = converted.task.roles[i].spec();
    const bool is_converted = before != nullptr && after != nullptr;
    if (is_converted && !is_loss(queue.find_flavor(before->id)->size, *after)) {
      const std::string key = item_key("TaskRoleSpecs", i, "Flavor");
      std::erase_if(converted.findings, [&](const Finding& finding) { return finding.key == key; });
    }
  }
  return converted.findings;
}

Verdict to_flavors(Task task, const QueueFacts& queue) {
  Findings findings;
  for (std::size_t i = 0; i < task.roles.size(); ++i) {
    Role& role = task.roles[i];
    if (role.spec() == nullptr) {
      continue;
    }
    const ResourceSpec spec = *role.spec();
    const Shapes flavors = covering_flavors(spec, queue);
    if (flavors.empty() || flavors.front().size.gpus != spec.gpus) {
      findings.push_back(finding_on(
          i, Severity::Warning, "no-match",
          fmt::format("role `{}` is left as it is: no flavor covers {} with as many GPUs",
                      role.name, describe(spec)),
          "choose from `ml_task flavors`"));
    } else {
      findings.push_back(
          finding_on(i, Severity::Note, "converted",
                     fmt::format("each instance of role `{}` {}: {} becomes {}", role.name,
                                 change_between(spec, flavors.front().size), describe(spec),
                                 flavors.front().id)));
      role.resources = NamedFlavor{flavors.front().id};
    }
  }
  return {.task = std::move(task), .findings = std::move(findings)};
}

}  // namespace ml_task
