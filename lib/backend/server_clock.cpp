#include "backend/server_clock.hpp"

#include <algorithm>
#include <mutex>

namespace ml_task {
namespace {

std::mutex offset_mutex;
ClockOffset server_offset;

}  // namespace

void ClockOffset::add(const ClockReading& reading) {
  const Duration min = reading.server_date - reading.received;
  const Duration max = reading.server_date + std::chrono::seconds(1) - reading.sent;
  if (min > max) {
    return;  // this machine's clock was set back during the request
  }
  const bool contradicts = min > max_ || max < min_;
  min_ = contradicts ? min : std::max(min_, min);
  max_ = contradicts ? max : std::min(max_, max);
}

Duration ClockOffset::estimate() const {
  return std::clamp(Duration(), min_, max_);
}

void note_server_clock(const ClockReading& reading) {
  const std::lock_guard lock(offset_mutex);
  server_offset.add(reading);
}

Time server_now() {
  const std::lock_guard lock(offset_mutex);
  return now() + server_offset.estimate();
}

}  // namespace ml_task
