#pragma once

#include <exception>

#include "util/time.hpp"

namespace ml_task {

/// Thrown from a wait once SIGINT, SIGTERM or SIGHUP has arrived. It is not an Error, so code that
/// recovers from failures cannot swallow it.
struct Interrupted : std::exception {
  explicit Interrupted(int number) : signal(number) {}
  int signal;
};

/// From now on those signals end waits instead of the process. A second one acts as usual.
void catch_interrupts();
void throw_if_interrupted();
/// Sleeps, or throws Interrupted.
void pause_for(Duration duration);

/// While one lives, waits run on as if no signal had come, so that clearing up can finish.
class InterruptsHeld {
 public:
  InterruptsHeld();
  InterruptsHeld(const InterruptsHeld&) = delete;
  InterruptsHeld& operator=(const InterruptsHeld&) = delete;
  ~InterruptsHeld();
};

}  // namespace ml_task
