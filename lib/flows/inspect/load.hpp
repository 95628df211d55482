#pragma once

#include <optional>
#include <vector>

#include "backend/access.hpp"

// What a task is using now, for `top`, and how well it used what it held, for `usage`.

namespace ml_task {

/// What one running instance is using now.
struct Load {
  InstanceName instance;
  std::int64_t processes = 0;
  double cores = 0;
  double memory_gib = 0;
  Strings cards;  ///< as nvidia-smi or hy-smi puts it
};

/// Samples the instance's processes, which takes about a second.
Load measure_load(const Job& job, const InstanceName& instance, Access& access);

/// Each returns the share of what was held that was used, from 0 to 1, if that is known.
std::optional<double> cpu_efficiency(const RoleUsage& used);
std::optional<double> memory_efficiency(const RoleUsage& used);

/// Returns a request that would have been enough, with 50% to spare. Returns nothing if that would
/// be no smaller, or if too little is known.
std::optional<ResourceSpec> smaller_request(const RoleUsage& used);

}  // namespace ml_task
