#pragma once

#include "document/key.hpp"

namespace ml_task {

/// The key table of the task file.
const Key& task_keys();

/// The `Flavor` that goes with a `ResourceSpec`.
inline constexpr const char* custom_flavor = "custom";

}  // namespace ml_task
