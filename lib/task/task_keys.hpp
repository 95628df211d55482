#pragma once

#include "document/key.hpp"

// The keys of the task file.

namespace ml_task {

/// Returns the key table of the task file.
const Key& task_keys();

/// The `Flavor` that goes with a `ResourceSpec`.
inline constexpr const char* custom_flavor = "custom";

}  // namespace ml_task
