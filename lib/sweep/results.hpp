#pragma once

#include <string>

#include "sweep/sweep.hpp"
#include "util/json_fwd.hpp"

// A sweep's trials, best first, for other programs.

namespace ml_task::sweep {

/// A score that is missing or no finite number is null; `MetricText` tells which.
Json results_json(const Sweep& sweep);
/// No cell can be taken for a formula.
std::string results_csv(const Sweep& sweep);
/// One page that needs nothing else: learning curves, the score against each parameter, and a
/// table.
std::string results_page(const Sweep& sweep);

}  // namespace ml_task::sweep
