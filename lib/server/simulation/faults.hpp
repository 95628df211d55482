#pragma once

#include <random>
#include <string>
#include <vector>

#include "server/simulation/scenario.hpp"

namespace ml_task::server {

/// What goes wrong with one request.
struct Strike {
  Duration delay{};
  const Fault* fault = nullptr;  ///< other than a delay
};

/// Deals out a scenario's faults. The same seed and requests give the same strikes.
class Faults {
 public:
  explicit Faults(const Scenario& scenario);

  Strike draw(const std::string& action);

 private:
  struct Tally {
    const Fault* fault;
    std::int64_t matches = 0;
    std::int64_t strikes = 0;
    Time second;
    std::int64_t matches_in_second = 0;

    bool is_within_limit();
  };

  std::vector<Tally> tallies_;
  std::mt19937_64 random_;
};

}  // namespace ml_task::server
