#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "task/task.hpp"
#include "util/time.hpp"

namespace ml_task {

/// A size of instance that the platform has: a named flavor, or a combination that a queue offers.
struct Shape {
  std::string id;
  ResourceSpec size;
  std::string gpu_type;  ///< the family's card, even for a combination that takes none
  std::int64_t rdma_interfaces = 0;
  Strings zones;
};
using Shapes = std::vector<Shape>;

/// Quota, or a demand on it.
struct Amounts {
  double cpu = 0;
  double memory_gib = 0;
  std::map<std::string, double> gpus;  ///< by type

  [[nodiscard]] double gpus_of(const std::string& type) const;
  [[nodiscard]] double all_gpus() const;
};

struct Quota {
  Amounts total;
  Amounts used;
};

/// Whether the account may use flexible resources.
enum class Allowlist { Unknown, Listed, NotListed };

/// What is known of a queue. A member is empty if the account may not read it, or it was not asked
/// for.
struct QueueFacts {
  std::string id;
  std::string name;
  Strings zones;
  bool accepts_tasks = true;  ///< false when paused or closed
  std::optional<Quota> quota;
  std::optional<Shapes> offers;
  std::optional<Shapes> flavors;
  Strings file_systems;  ///< the ids of its vePFS; read only for a task that lacks one
  Allowlist allowlist = Allowlist::Unknown;
  Time read_at;

  /// The name if it has one, else the id.
  [[nodiscard]] const std::string& label() const { return name.empty() ? id : name; }
  [[nodiscard]] const Shape* find_flavor(const std::string& flavor_id) const;
  /// The family's card, going by offers and flavors; empty for a CPU family or an unknown one.
  [[nodiscard]] std::string gpu_type_of(const std::string& family) const;
};

/// "4 GPUs, 52 cores, 935 GiB"
std::string describe(const ResourceSpec& size);

}  // namespace ml_task
