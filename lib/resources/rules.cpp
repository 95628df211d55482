#include "resources/rules.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "resources/known_flavors.hpp"
#include "resources/offers.hpp"
#include "resources/quota.hpp"

namespace ml_task {
namespace {

constexpr std::int64_t max_gpus = 8;

std::string role_key(std::size_t index, const char* member) {
  return item_key("TaskRoleSpecs", index, member);
}

/// This knows only the GPU families seen so far. Others are recognised once the queue is read.
bool is_well_known_gpu_family(std::string_view family) {
  return std::ranges::any_of(
      std::to_array({"ml.pni", "ml.gni", "ml.xni", "ml.g1v", "ml.hpcpni", "ml.hpcg1v"}),
      [&](const char* start) { return family.starts_with(start); });
}

Finding stranded_gpus(std::size_t index, const ResourceSpec& spec, bool preemptible) {
  return {Severity::Warning, "stranded-gpus", role_key(index, "ResourceSpec.GPUNum"),
          fmt::format("no GPUs on the GPU family `{}` takes cores and memory that its cards need, "
                      "and strands them",
                      spec.family),
          preemptible ? "remove `Family` if a CPU server will do"
                      : "set `Preemptible: true`, so that GPU tasks can take the machine back; or "
                        "remove `Family` for a CPU server"};
}

std::string before_and_after(const Shape& flavor, const ResourceSpec& spec) {
  return fmt::format("  before: {} ({})\n  after:  {} ({})", flavor.id, describe(flavor.size),
                     spec.family, describe(spec));
}

/// Applies the rules about a single role. Each method takes the role's index in the task.
class RoleChecker {
 public:
  RoleChecker(const QueueFacts& queue, bool preemptible, Findings& findings)
      : queue_(queue), preemptible_(preemptible), findings_(findings) {}

  void check_spec(std::size_t index, const ResourceSpec& spec) {
    const std::string gpu_type = queue_.gpu_type_of(spec.family);
    if (!gpu_type.empty() && spec.gpus == 0 && !is_well_known_gpu_family(spec.family)) {
      findings_.push_back(stranded_gpus(index, spec, preemptible_));
    }
    if (queue_.allowlist() == Allowlist::NotListed) {
      refuse_unlisted(index, spec);
      return;
    }
    const bool has_quota = check_gpu_quota(index, spec, gpu_type);
    if (has_quota && queue_.offers && find_offer(spec, queue_) == nullptr) {
      refuse_combination(index, spec);
    }
  }

  void check_flavor(std::size_t index, Role& role, Conversion conversion) {
    const std::string id = role.flavor()->id;
    const Shape* const flavor = queue_.find_flavor(id);
    if (flavor == nullptr) {
      warn_unknown_flavor(index, id);
      return;
    }
    if (conversion == Conversion::None || queue_.allowlist() == Allowlist::NotListed) {
      return;
    }
    std::optional<ResourceSpec> spec;
    if (can_convert()) {
      spec = convert_flavor(*flavor, queue_);
    }
    if (conversion == Conversion::Expect) {
      if (spec && *spec != flavor->size) {
        note_expected_shrink(index, role, *flavor, *spec);
      }
    } else if (spec) {
      note_conversion(index, role, *flavor, *spec);
      role.resources = *spec;
    } else {
      warn_not_converted(index, id);
    }
  }

 private:
  [[nodiscard]] bool can_convert() const {
    return queue_.allowlist() == Allowlist::Listed && queue_.offers;
  }

  void add(Severity severity, const char* code, std::string key, std::string message,
           std::string help) {
    findings_.push_back({severity, code, std::move(key), std::move(message), std::move(help)});
  }

  void note_expected_shrink(std::size_t index, const Role& role, const Shape& flavor,
                            const ResourceSpec& spec) {
    add(Severity::Note, "will-be-converted", role_key(index, "Flavor"),
        fmt::format("role `{}`: the flavor is sent as it is, and the platform is expected to "
                    "shrink it\n{}",
                    role.name, before_and_after(flavor, spec)),
        "");
  }

  void note_conversion(std::size_t index, const Role& role, const Shape& flavor,
                       const ResourceSpec& spec) {
    add(Severity::Note, "converted", role_key(index, "Flavor"),
        fmt::format("role `{}`: the flavor is converted to a flexible request{}\n{}", role.name,
                    spec == flavor.size ? "" : ", which is smaller",
                    before_and_after(flavor, spec)),
        "`--no-convert` sends the named flavor");
  }

  void warn_not_converted(std::size_t index, const std::string& id) {
    std::string reason = "it is not known which flexible resources this account may use";
    if (can_convert()) {
      reason = fmt::format("queue `{}` offers no combination that keeps half its cores and memory",
                           queue_.label());
    }
    add(Severity::Warning, "not-converted", role_key(index, "Flavor"),
        fmt::format("`{}` is sent unconverted, because {}", id, reason),
        "the platform may shrink or refuse it; `--no-convert` sends it without this warning");
  }

  void refuse_unlisted(std::size_t index, const ResourceSpec& spec) {
    Strings lines;
    for (const Shape& flavor : covering_flavors(spec, queue_)) {
      lines.push_back(fmt::format("Flavor: {}  # {}", flavor.id, describe(flavor.size)));
    }
    add(Severity::Error, "not-allowlisted", role_key(index, "Flavor"),
        "this account is not on the allowlist for flexible resources, so it cannot use `custom`",
        lines.empty() ? "ask Volcengine to add it, or use a named `Flavor`; none was found that "
                        "covers this request"
                      : "ask Volcengine to add it, or replace `Flavor` and `ResourceSpec` with a "
                        "named flavor that covers the request:\n" +
                            join(lines, "\n"));
  }

  /// Adds an error and returns false if the queue has too few GPUs for one instance.
  bool check_gpu_quota(std::size_t index, const ResourceSpec& spec, const std::string& gpu_type) {
    if (preemptible_ || !queue_.quota || (gpu_type.empty() && spec.gpus == 0)) {
      return true;
    }
    const Amounts& total = queue_.quota->total;
    if (total.all_gpus() == 0) {
      add(Severity::Error, "no-gpu-quota", role_key(index, "ResourceSpec.Family"),
          fmt::format("queue `{}` has no GPU quota, so it offers no GPU combination",
                      queue_.label()),
          "use a queue that has GPUs, or remove `Family` and `GPUNum` for a CPU server");
      return false;
    }
    const double quota = total.gpus_of(gpu_type);
    if (quota > 0 && static_cast<double>(spec.gpus) > quota) {
      add(Severity::Error, "over-quota", role_key(index, "ResourceSpec.GPUNum"),
          fmt::format("`GPUNum` is {}, but the quota of queue `{}` is {} of type {}, short by {}",
                      spec.gpus, queue_.label(), count_of(quota, "GPU"), gpu_type,
                      format_number(static_cast<double>(spec.gpus) - quota)),
          nearest_help(spec));
      return false;
    }
    return true;
  }

  void refuse_combination(std::size_t index, const ResourceSpec& spec) {
    add(Severity::Error, "combination-not-offered", role_key(index, "ResourceSpec"),
        fmt::format("queue `{}` does not offer {} on {}", queue_.label(), describe(spec),
                    spec.family.empty() ? "a CPU server" : "`" + spec.family + "`"),
        nearest_help(spec));
  }

  [[nodiscard]] std::string nearest_help(const ResourceSpec& spec) const {
    const std::vector<ResourceSpec> nearest = nearest_offers(spec, queue_);
    if (nearest.empty()) {
      return fmt::format("it offers no combination {} GPUs; use another queue",
                         spec.gpus > 0 ? "with" : "without");
    }
    std::string help = "the nearest that it offers:";
    for (const ResourceSpec& offer : nearest) {
      help += '\n' + spec_to_paste(offer);
    }
    return help;
  }

  /// The platform's list is not known to be complete, so this does not refuse.
  void warn_unknown_flavor(std::size_t index, const std::string& id) {
    if (!queue_.flavors) {
      return;
    }
    const Strings similar = similar_flavors(id, *queue_.flavors);
    add(Severity::Warning, "unknown-flavor", role_key(index, "Flavor"),
        fmt::format("the platform does not list the flavor `{}`, so it is sent unchecked", id),
        similar.empty() ? "" : "it is like " + list_choices(similar));
  }

  const QueueFacts& queue_;
  bool preemptible_;
  Findings& findings_;
};

}  // namespace

Findings check_resources(const Task& task) {
  Findings findings;
  for (std::size_t i = 0; i < task.roles.size(); ++i) {
    const ResourceSpec* const spec = task.roles[i].spec();
    if (spec == nullptr || !spec->family.starts_with("ml.")) {
      continue;
    }
    if (spec->gpus > max_gpus) {
      findings.push_back(
          {Severity::Error, "too-many-gpus", role_key(i, "ResourceSpec.GPUNum"),
           fmt::format("`GPUNum` is for one instance, and must be 0 to {}", max_gpus),
           "for more GPUs, raise `RoleReplicas`"});
    } else if (spec->gpus == 0 && is_well_known_gpu_family(spec->family)) {
      findings.push_back(stranded_gpus(i, *spec, task.preemptible));
    }
  }
  return findings;
}

Verdict check_resources(Task task, const QueueFacts& queue, Conversion conversion) {
  Findings findings;
  RoleChecker checker(queue, task.preemptible, findings);
  for (std::size_t i = 0; i < task.roles.size(); ++i) {
    if (const ResourceSpec* const spec = task.roles[i].spec()) {
      checker.check_spec(i, *spec);
    } else {
      checker.check_flavor(i, task.roles[i], conversion);
    }
  }
  if (!has_errors(findings) && !task.preemptible && queue.quota) {
    append(findings, check_quota(task, queue, *queue.quota));
  }
  if (!queue.accepts_tasks) {
    findings.push_back(paused_queue(queue));
  }
  return {.task = std::move(task), .findings = std::move(findings)};
}

Finding paused_queue(const QueueFacts& queue) {
  return {
      Severity::Warning, "queue-paused", "",
      fmt::format("queue `{}` is paused or closed, so the task will not start until it is opened",
                  queue.label()),
      "ask the queue's administrator, or use another queue"};
}

}  // namespace ml_task
