#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "util/text.hpp"
#include "util/time.hpp"

// The settings that keep a long run alive. task_keys.cpp says what each one means, and the runner
// (backend/runner.hpp) carries them out.

namespace ml_task {

struct Guard {
  std::optional<Seconds> stall_after;
  std::optional<Seconds> start_within;
  std::string progress;
  std::string instance;
  Strings fail_on;
  std::optional<Seconds> signal_before;
  std::string signal;
  std::int64_t continuations = 0;

  [[nodiscard]] bool watches_progress() const {
    return stall_after > Seconds() || start_within > Seconds();
  }
  [[nodiscard]] bool watches_output() const { return watches_progress() || !fail_on.empty(); }
  /// Returns whether the program is told to save before its time limit.
  [[nodiscard]] bool sends_signal() const {
    return signal_before ? *signal_before > Seconds() : !signal.empty();
  }

  bool operator==(const Guard&) const = default;
};

}  // namespace ml_task
