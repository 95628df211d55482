#include "util/interrupt.hpp"

#include <poll.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>

namespace ml_task {
namespace {

std::atomic<int> received_signal = 0;
std::atomic<int> holds = 0;

using Clock = std::chrono::steady_clock;
std::atomic<Clock::time_point> time_limit = Clock::time_point::max();

/// When each signal first came, by its number.
std::array<std::atomic<Clock::time_point>, NSIG> first_received{};

/// One event often sends its signal twice: a closing terminal does, and so does `timeout`. The
/// second must not cut short the clearing up that the first began.
void on_signal(int number) {
  constexpr std::chrono::seconds same_event{1};
  received_signal = number;
  const Clock::time_point first = first_received[number];
  if (first == Clock::time_point()) {
    first_received[number] = Clock::now();
  } else if (number != SIGHUP && Clock::now() - first >= same_event) {
    std::signal(number, SIG_DFL);
    std::raise(number);
  }
}

}  // namespace

void catch_interrupts() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    if (action.sa_handler == SIG_IGN) {
      continue;  // as under nohup
    }
    action.sa_handler = on_signal;
    action.sa_flags = 0;  // so that a blocked read or write returns
    sigaction(number, &action, nullptr);
  }
}

bool is_interrupted() {
  return received_signal != 0 && holds == 0;
}

void throw_if_interrupted() {
  if (is_interrupted()) {
    throw Interrupted(received_signal);
  }
  if (Clock::now() >= time_limit.load()) {
    throw TimeIsUp();
  }
}

void pause_for(Duration duration) {
  // Short naps bound the delay when a signal lands between the check and the sleep.
  constexpr Duration longest_nap{200};
  const auto end = std::chrono::steady_clock::now() + duration;
  while (true) {
    throw_if_interrupted();
    const auto left = std::chrono::ceil<Duration>(end - std::chrono::steady_clock::now());
    if (left <= Duration::zero()) {
      return;
    }
    poll(nullptr, 0, static_cast<int>(std::min(left, longest_nap).count()));
  }
}

InterruptsHeld::InterruptsHeld() {
  ++holds;
}

InterruptsHeld::~InterruptsHeld() {
  --holds;
}

TimeLimit::TimeLimit(std::optional<Duration> limit) {
  constexpr Duration longest = std::chrono::years(100);  // the clock would overflow
  time_limit = Clock::now() + std::min(limit.value_or(longest), longest);
}

TimeLimit::~TimeLimit() {
  time_limit = Clock::time_point::max();
}

}  // namespace ml_task
