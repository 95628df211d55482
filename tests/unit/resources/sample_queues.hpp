#pragma once

#include "resources/queue_facts.hpp"
#include "task/finding.hpp"

// Queues and tasks for the tests of the resource rules.

namespace ml_task::test {

/// An allowlisted account's queue with 8 A100s, 200 cores and 2,500 GiB, none of it in use.
inline QueueFacts sample_catalog() {
  return {.id = "q-1",
          .name = "gpu",
          .kind = Catalog{.allowlist = Allowlist::Listed},
          .quota = Quota{.total = {200, 2500, {{"A100", 8}}}},
          .offers = Shapes{{"", {"ml.g3i", 2, 8, 0}, "", 0, {}, 1},
                           {"", {"ml.g3i", 8, 32, 0}, "", 0, {}, 4},
                           {"", {"ml.c3i", 30, 100, 0}},
                           {"", {"ml.pni2", 4, 16, 0}, "A100"},
                           {"", {"ml.pni2", 7, 123, 1}, "A100"},
                           {"", {"ml.pni2", 13, 234, 1}, "A100", 0, {}, 30},
                           {"", {"ml.pni2", 26, 468, 2}, "A100"},
                           {"", {"ml.pni2", 104, 1872, 8}, "A100"},
                           {"", {"ml.gni3", 22, 120, 1}, "L20"}},
          .flavors = Shapes{{"ml.g3i.2xlarge", {"ml.g3i", 8, 32, 0}},
                            {"ml.g3i.8xlarge", {"ml.g3i", 32, 128, 0}},
                            {"ml.pni2.3xlarge", {"ml.pni2", 14, 245, 1}, "A100"},
                            {"ml.pni2.14xlarge", {"ml.pni2", 56, 980, 4}, "A100"},
                            {"ml.pni2.28xlarge", {"ml.pni2", 112, 1960, 8}, "A100"}}};
}

/// A Slurm partition of two nodes with 4 A100s each, and one larger node without cards.
inline QueueFacts sample_partition() {
  return {.id = "batch",
          .name = "batch",
          .kind = Nodes{.kinds = {{32, 256, {{"gpu:a100", 4}}, 2}, {64, 128, {}, 1}},
                        .max_time = Seconds(7200),
                        .others = {{"long", {"dcu"}, std::nullopt}, {"brief", {}, Seconds(600)}}},
          .flavors = Shapes{{"small", {"", 4, 8, 0}}}};
}

inline Task task_asking(const ResourceSpec& spec, std::int64_t replicas = 1) {
  return {.roles = {{.name = "worker", .replicas = replicas, .resources = spec}}};
}

inline Task task_of_flavor(const std::string& id, std::int64_t replicas = 1) {
  return {.roles = {{.name = "worker", .replicas = replicas, .resources = NamedFlavor{id}}}};
}

/// Returns text such as "note:converted error:over-quota".
inline std::string finding_codes(const Findings& findings) {
  Strings codes;
  for (const Finding& finding : findings) {
    codes.push_back(std::string(severity_name(finding.severity)) + ':' + finding.code);
  }
  return join(codes, " ");
}

/// Returns text such as "ml.pni2 13/234/1", for the family, cores, memory and GPUs.
inline std::string size_summary(const ResourceSpec& spec) {
  return spec.family + ' ' + format_number(spec.cpu) + '/' + format_number(spec.memory_gib) + '/' +
         std::to_string(spec.gpus);
}

/// Returns the first role's flavor, or the summary of its size.
inline std::string first_role_size(const Task& task) {
  const Role& role = task.roles.front();
  return role.flavor() != nullptr ? role.flavor()->id : size_summary(*role.spec());
}

}  // namespace ml_task::test
