#include "util/interrupt.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>

#include "util/clock.hpp"

namespace ml_task {
namespace {

std::atomic<int> received_signal = 0;
std::atomic<int> holds = 0;

std::atomic<Instant> time_limit = Instant::max();

/// When each signal first came, by its number.
std::array<std::atomic<Instant>, NSIG> first_received{};

/// One event often sends its signal twice: a closing terminal does, and so does `timeout`. The
/// second must not cut short the clearing up that the first began.
void on_signal(int number) {
  constexpr std::chrono::seconds same_event{1};
  received_signal = number;
  const Instant first = first_received[number];
  const Instant arrived = std::chrono::steady_clock::now();
  if (first == Instant()) {
    first_received[number] = arrived;
  } else if (number != SIGHUP && arrived - first >= same_event) {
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
  if (steady_now() >= time_limit.load()) {
    throw TimeIsUp();
  }
}

void pause_for(Duration duration) {
  // Short naps bound the delay when a signal lands between the check and the sleep.
  constexpr Duration longest_nap{200};
  const auto end = steady_now() + duration;
  while (true) {
    throw_if_interrupted();
    const auto left = std::chrono::ceil<Duration>(end - steady_now());
    if (left <= Duration::zero()) {
      return;
    }
    current_clock().sleep(std::min(left, longest_nap));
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
  time_limit = steady_now() + std::min(limit.value_or(longest), longest);
}

TimeLimit::~TimeLimit() {
  time_limit = Instant::max();
}

}  // namespace ml_task
