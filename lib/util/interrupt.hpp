#pragma once

#include <exception>
#include <optional>

#include "util/time.hpp"

namespace ml_task {

/// Thrown from a wait once SIGINT, SIGTERM or SIGHUP has arrived. It is not an Error, so code that
/// recovers from failures cannot swallow it.
struct Interrupted : std::exception {
  explicit Interrupted(int number) : signal(number) {}
  int signal;
};

/// From now on those signals end waits instead of the process. A SIGINT or SIGTERM that is repeated
/// a second or more after the first ends the process at once.
void catch_interrupts();
/// Whether the next wait would throw Interrupted.
bool is_interrupted();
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

/// Thrown from a wait, in the way of Interrupted, once a TimeLimit has run out.
struct TimeIsUp : std::exception {};

/// Bounds every wait and every request for as long as it lives. There is one at a time.
class TimeLimit {
 public:
  explicit TimeLimit(std::optional<Duration> limit);
  TimeLimit(const TimeLimit&) = delete;
  TimeLimit& operator=(const TimeLimit&) = delete;
  ~TimeLimit();
};

}  // namespace ml_task
