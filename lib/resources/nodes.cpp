#include "resources/nodes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "resources/known_flavors.hpp"
#include "resources/offers.hpp"

namespace ml_task {
namespace {

ResourceSpec share_of(const NodeKind& kind, const std::string& card, std::int64_t gpus,
                      const Nodes& nodes) {
  const double share = static_cast<double>(gpus) / static_cast<double>(kind.cards_of(card));
  return {.family = card,
          .cpu = nodes.cores_per_card ? *nodes.cores_per_card * static_cast<double>(gpus)
                                      : std::max(std::floor(kind.cpu * share), 1.0),
          .memory_gib = std::floor(kind.memory_gib * share),
          .gpus = gpus};
}

class Fitter {
 public:
  Fitter(Task& task, const QueueFacts& queue, Findings& findings)
      : task_(task), queue_(queue), nodes_(*queue.nodes()), findings_(findings) {}

  void apply_wish(const SizeWish& wish) {
    const std::optional<std::size_t> index = role_to_size(task_, findings_);
    if (!index) {
      return;
    }
    Role& role = task_.roles[*index];
    const Shape* const flavor =
        role.flavor() == nullptr ? nullptr : queue_.find_flavor(role.flavor()->id);
    ResourceSpec spec = flavor == nullptr ? ResourceSpec{.cpu = 1, .memory_gib = 2} : flavor->size;
    spec = role.spec() == nullptr ? spec : *role.spec();
    if (wish.gpus && wish.gpus != spec.gpus) {
      const std::string card = nodes_.card_for(spec.family);
      const auto kind = std::ranges::find_if(
          nodes_.kinds, [&](const NodeKind& one) { return one.cards_of(card) >= *wish.gpus; });
      spec = kind == nodes_.kinds.end() || wish.gpus == 0
                 ? ResourceSpec{wish.gpus == 0 ? "" : card, spec.cpu, spec.memory_gib, *wish.gpus}
                 : share_of(*kind, card, *wish.gpus, nodes_);
    }
    spec.cpu = wish.cpu.value_or(spec.cpu);
    spec.memory_gib = wish.memory_gib.value_or(spec.memory_gib);
    role.resources = spec;
    keeps_cores_ = wish.cpu ? index : std::nullopt;
    add(Severity::Note, "sized", *index,
        fmt::format("role `{}` gets {}", role.name, describe(spec)));
  }

  void make_flexible(std::size_t index) {
    Role& role = task_.roles[index];
    if (const NamedFlavor* const named = role.flavor()) {
      const Shape* const flavor = queue_.find_flavor(named->id);
      if (flavor == nullptr) {
        const Strings similar = similar_flavors(named->id, queue_.flavors.value_or(Shapes()));
        add(Severity::Error, "no-size", index,
            fmt::format("the size of the flavor `{}` is not known", named->id),
            "give it under `Flavors` in the profile, or use a `ResourceSpec`" +
                (similar.empty() ? "" : "; it is like " + list_choices(similar)));
        return;
      }
      add(Severity::Note, "converted", index,
          fmt::format("role `{}`: `{}` is taken as {}", role.name, flavor->id,
                      describe(flavor->size)),
          "`Flavors` in the profile can give it another size");
      role.resources = flavor->size;
    }
    auto& spec = std::get<ResourceSpec>(role.resources);
    const double cores = nodes_.cores_per_card.value_or(0) * static_cast<double>(spec.gpus);
    if (cores > 0 && cores != spec.cpu && keeps_cores_ != index && !is_batch_script(task_)) {
      add(Severity::Note, "cores-per-card", index,
          fmt::format("role `{}` gets {} in place of {}, by the profile's `CoresPerCard`",
                      role.name, count_of(cores, "core"), format_number(spec.cpu)));
      spec.cpu = cores;
    }
  }

  void check_role(std::size_t index) {
    const Role& role = task_.roles[index];
    const ResourceSpec& spec = *role.spec();
    const std::string card = nodes_.card_for(spec.family);
    std::int64_t fitting = 0;
    std::int64_t max_cards = 0;
    for (const NodeKind& kind : nodes_.kinds) {
      fitting += kind.cpu >= spec.cpu && kind.memory_gib >= spec.memory_gib &&
                         kind.cards_of(card) >= spec.gpus
                     ? kind.count
                     : 0;
      max_cards = std::max(max_cards, kind.cards_of(card));
    }
    if (spec.gpus > 0 && max_cards == 0) {
      add(Severity::Error, "no-such-card", index,
          fmt::format("no node of partition `{}` has a card of the kind `{}`", queue_.label(),
                      card),
          card_help(card));
    } else if (fitting == 0) {
      add(Severity::Error, "no-node-fits", index,
          fmt::format("no node of partition `{}` has {}", queue_.label(), describe(spec)),
          "the nearest that fits:" + nearest_text(spec, card));
    } else if (fitting < role.replicas) {
      findings_.push_back(
          {Severity::Error, "too-few-nodes", item_key("TaskRoleSpecs", index, "RoleReplicas"),
           fmt::format("each of the {} instances takes a node of its own, and partition `{}` has "
                       "{} of that size",
                       role.replicas, queue_.label(), fitting),
           fmt::format("set `RoleReplicas` to {} or less, or use a larger partition", fitting)});
    }
  }

  void check_time() {
    const char* const key = "ActiveDeadlineSeconds";
    if (task_.deadline.value_or(Seconds()) == Seconds()) {
      if (nodes_.default_time) {
        findings_.push_back(
            {Severity::Note, "default-time", key,
             fmt::format("the task has no deadline, so partition `{}` will stop it after {}",
                         queue_.label(), format_duration(*nodes_.default_time))});
      }
    } else if (nodes_.longest_time && *task_.deadline > *nodes_.longest_time) {
      findings_.push_back({Severity::Error, "over-time-limit", key,
                           fmt::format("the deadline is {}, and partition `{}` allows {}; Slurm "
                                       "would accept the task and never start it",
                                       format_duration(*task_.deadline), queue_.label(),
                                       format_duration(*nodes_.longest_time)),
                           fmt::format("set `{}: {}`{}", key, nodes_.longest_time->count(),
                                       elsewhere([&](const OtherQueue& other) {
                                         return !other.longest_time ||
                                                other.longest_time >= task_.deadline;
                                       }))});
    }
  }

 private:
  void add(Severity severity, const char* code, std::size_t index, std::string message,
           std::string help = {}) {
    findings_.push_back({severity, code, item_key("TaskRoleSpecs", index, "ResourceSpec"),
                         std::move(message), std::move(help)});
  }

  template <typename Test>
  [[nodiscard]] std::string elsewhere(const Test& suits) const {
    Strings names;
    for (const OtherQueue& other : nodes_.others) {
      if (suits(other)) {
        names.push_back(other.name);
      }
    }
    std::ranges::sort(names);  // Slurm's own order varies
    return names.empty() ? "" : ", or use the partition " + list_choices(names);
  }

  [[nodiscard]] std::string card_help(const std::string& card) const {
    const Strings here = nodes_.card_names();
    return (here.empty()
                ? "it has no cards: ask for none"
                : "set `Gres` in the profile, or the role's `Family`, to " + list_choices(here)) +
           elsewhere([&](const OtherQueue& other) {
             return std::ranges::any_of(
                 other.cards, [&](const std::string& name) { return is_card_of_kind(name, card); });
           });
  }

  [[nodiscard]] std::string nearest_text(const ResourceSpec& spec, const std::string& card) const {
    std::string text;
    for (const NodeKind& kind : nodes_.kinds) {
      const std::int64_t gpus = std::min(spec.gpus, kind.cards_of(card));
      const std::string line =
          '\n' + spec_to_paste({gpus > 0 ? spec.family : "", std::min(spec.cpu, kind.cpu),
                                std::min(spec.memory_gib, std::floor(kind.memory_gib)), gpus});
      text += (gpus > 0 || spec.gpus == 0) && !contains(text, line) ? line : "";
    }
    return text;
  }

  Task& task_;
  const QueueFacts& queue_;
  const Nodes& nodes_;
  Findings& findings_;
  std::optional<std::size_t> keeps_cores_;  ///< the role whose cores the user has just asked for
};

}  // namespace

Verdict fit_to_nodes(Task task, const SizeWish& wish, bool checks, const QueueFacts& queue) {
  Findings findings;
  Fitter fitter(task, queue, findings);
  if (wish.is_set()) {
    fitter.apply_wish(wish);
  }
  for (std::size_t i = 0; i < task.roles.size(); ++i) {
    fitter.make_flexible(i);
    if (checks && task.roles[i].spec() != nullptr) {
      fitter.check_role(i);
    }
  }
  if (checks) {
    fitter.check_time();
  }
  if (!queue.accepts_tasks) {
    findings.push_back(paused_queue(queue));
  }
  return {std::move(task), std::move(findings)};
}

Shapes shares_of(const Nodes& nodes) {
  Shapes shapes;
  const auto add = [&](const ResourceSpec& size) {
    if (std::ranges::count(shapes, size, &Shape::size) == 0) {
      shapes.push_back({.size = size, .gpu_type = size.family.substr(0, size.family.find(':'))});
    }
  };
  for (const NodeKind& kind : nodes.kinds) {
    add({.cpu = kind.cpu, .memory_gib = std::floor(kind.memory_gib)});
    for (const auto& [card, count] : kind.cards) {
      for (std::int64_t gpus = 1; gpus <= count; ++gpus) {
        add(share_of(kind, card, gpus, nodes));
      }
    }
  }
  return shapes;
}

}  // namespace ml_task
