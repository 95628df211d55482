#pragma once

#include <algorithm>
#include <cstdint>

#include "backend/abilities.hpp"

namespace ml_task {

/// Returns the shortest time to leave between two polls of so many jobs. Under a shared rate limit
/// it grows with their number, because each poll costs more and one of them is always changing.
inline Duration min_poll_pause(const Abilities& abilities, std::size_t jobs) {
  constexpr std::int64_t jobs_per_interval = 8;
  constexpr Duration max_pause{4000};
  if (!abilities.shares_rate_limit) {
    return abilities.min_poll_interval;
  }
  const Duration scaled =
      abilities.min_poll_interval * static_cast<std::int64_t>(jobs) / jobs_per_interval;
  return std::max(abilities.min_poll_interval, std::min(scaled, max_pause));
}

}  // namespace ml_task
