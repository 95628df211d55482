#include "server/simulation/faults.hpp"

#include <utility>

namespace ml_task::server {

Faults::Faults(const Scenario& scenario) : random_(scenario.seed) {
  for (const Fault& fault : scenario.faults) {
    tallies_.push_back({&fault});
  }
}

bool Faults::Tally::is_within_limit() {
  const Time this_second = std::chrono::floor<std::chrono::seconds>(now());
  matches_in_second = std::exchange(second, this_second) == this_second ? matches_in_second + 1 : 1;
  return matches_in_second <= fault->spared_per_second;
}

Strike Faults::draw(const std::string& action) {
  Strike strike;
  for (Tally& tally : tallies_) {
    const Fault& fault = *tally.fault;
    if ((!fault.action.empty() && fault.action != action) || ++tally.matches <= fault.after ||
        tally.is_within_limit() || tally.strikes == fault.times ||
        !std::bernoulli_distribution(fault.rate)(random_)) {
      continue;
    }
    ++tally.strikes;
    strike.delay += fault.kind == FaultKind::Throttle ? Duration() : fault.delay;
    if (fault.kind != FaultKind::Delay) {
      strike.fault = &fault;
      break;
    }
  }
  return strike;
}

}  // namespace ml_task::server
