#pragma once

#include <chrono>

#include "util/time.hpp"

// The back end's clock, which may differ from this machine's. Every time in a Job or a LogLine is
// by that clock, so it must be compared with server_now() and not with now().

namespace ml_task {

/// The most that this machine's clock can differ from the platform's, which refuses a signature
/// that is further off. A search by time of creation starts this much earlier.
inline constexpr std::chrono::minutes clock_error{15};

/// One reply's evidence of the server's clock.
struct ClockReading {
  Time server_date;  ///< when the server replied, rounded down to a second
  Time sent;         ///< by this machine's clock
  Time received;     ///< likewise
};

/// How far a server's clock is ahead of this machine's. Each reading narrows the range.
class ClockOffset {
 public:
  /// A reading that contradicts the earlier ones replaces them, because a clock has been set.
  void add(const ClockReading& reading);
  /// Returns the offset nearest to zero that fits the readings, so that clocks which agree count as
  /// equal.
  [[nodiscard]] Duration estimate() const;

 private:
  Duration min_ = Duration::min();
  Duration max_ = Duration::max();
};

/// Tells server_now() of a reply. A process has one back end, and so one such clock.
void note_server_clock(const ClockReading& reading);
/// Returns the server's time. It equals now() until a reply has shown that the clocks differ.
Time server_now();

}  // namespace ml_task
