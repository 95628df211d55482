#pragma once

#include <random>
#include <string>
#include <vector>

#include "server/simulation/scenario.hpp"

// Injects a scenario's faults into requests.

namespace ml_task::server {

/// What goes wrong with one request.
struct InjectedFault {
  Duration delay{};
  const Fault* fault = nullptr;  ///< null if the request is only delayed, or not affected
};

/// Decides which requests a scenario's faults hit. The same seed and requests give the same result.
class FaultInjector {
 public:
  explicit FaultInjector(const Scenario& scenario);

  /// Counts one request, and returns what goes wrong with it.
  InjectedFault next_request(const std::string& action);

 private:
  struct Counter {
    const Fault* fault;
    std::int64_t matches = 0;
    std::int64_t hits = 0;
    Time second;
    std::int64_t matches_in_second = 0;
  };

  bool count_and_decide(Counter& counter);

  std::vector<Counter> counters_;
  std::mt19937_64 random_;
};

}  // namespace ml_task::server
