#include "server/simulation/faults.hpp"

namespace ml_task::server {

FaultInjector::FaultInjector(const Scenario& scenario) : random_(scenario.seed) {
  for (const Fault& fault : scenario.faults) {
    counters_.push_back({&fault});
  }
}

/// Counts a request that the fault matches, and returns whether the fault hits it.
bool FaultInjector::count_and_decide(Counter& counter) {
  const Fault& fault = *counter.fault;
  ++counter.matches;
  if (counter.matches <= fault.after) {
    return false;
  }
  const Time this_second = std::chrono::floor<std::chrono::seconds>(now());
  if (counter.second != this_second) {
    counter.second = this_second;
    counter.matches_in_second = 0;
  }
  ++counter.matches_in_second;
  if (counter.matches_in_second <= fault.spared_per_second || counter.hits == fault.times) {
    return false;
  }
  return std::bernoulli_distribution(fault.rate)(random_);
}

InjectedFault FaultInjector::next_request(const std::string& action) {
  InjectedFault injected;
  for (Counter& counter : counters_) {
    const Fault& fault = *counter.fault;
    const bool matches = fault.action.empty() || fault.action == action;
    if (!matches || !count_and_decide(counter)) {
      continue;
    }
    ++counter.hits;
    // A throttle's delay goes into Retry-After instead.
    if (fault.kind != FaultKind::Throttle) {
      injected.delay += fault.delay;
    }
    if (fault.kind != FaultKind::Delay) {
      injected.fault = &fault;
      break;
    }
  }
  return injected;
}

}  // namespace ml_task::server
