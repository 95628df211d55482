#pragma once

#include <optional>
#include <vector>

#include "backend/access.hpp"

namespace ml_task {

/// What one running instance is using now.
struct Load {
  InstanceName instance;
  std::int64_t processes = 0;
  double cores = 0;
  double memory_gib = 0;
  Strings cards;  ///< as nvidia-smi or hy-smi puts it
};

/// Takes about a second, in which it samples the instance's processes.
Load measure_load(const Job& job, const InstanceName& instance, Access& access);

/// A request that would have done, with half as much again to spare; nothing if it would be no
/// smaller, or too little is known.
std::optional<ResourceSpec> smaller_request(const Consumption& used);

}  // namespace ml_task
