#pragma once

#include <chrono>

namespace ml_task {

/// The most that this machine's clock can differ from the platform's, which refuses a signature
/// that is further off. A search by time of creation starts this much earlier.
inline constexpr std::chrono::minutes clock_error{15};

}  // namespace ml_task
