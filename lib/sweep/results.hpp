#pragma once

#include <string>

#include "sweep/sweep.hpp"
#include "util/json_fwd.hpp"

// A sweep's trials, best first, for other programs.

namespace ml_task::sweep {

/// Returns an object for each trial. A score that is missing or not finite is null; `MetricText`
/// tells which.
Json results_json(const Sweep& sweep);
/// Returns CSV in which no spreadsheet can take a cell for a formula.
std::string results_csv(const Sweep& sweep);
/// Returns one HTML page that needs no other file. It has learning curves, the score against each
/// parameter, and a table.
std::string results_page(const Sweep& sweep);

}  // namespace ml_task::sweep
