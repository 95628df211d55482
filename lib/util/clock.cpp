#include "util/clock.hpp"

#include <poll.h>

namespace ml_task {
namespace {

class MachineClock final : public Clock {
 public:
  Time now() override {
    return std::chrono::time_point_cast<Duration>(std::chrono::system_clock::now());
  }
  Instant steady_now() override { return std::chrono::steady_clock::now(); }
  void sleep(Duration duration) override { poll(nullptr, 0, static_cast<int>(duration.count())); }
};

Clock* replacement_clock = nullptr;

}  // namespace

Clock& current_clock() {
  static MachineClock machine_clock;
  return replacement_clock != nullptr ? *replacement_clock : machine_clock;
}

void use_clock(Clock* clock) {
  replacement_clock = clock;
}

}  // namespace ml_task
