#pragma once

#include <string>
#include <vector>

#include "sweep/space.hpp"

// What a spreadsheet leaves in a CSV file besides the values: errors, number formats and totals.

namespace ml_task::sweep {

struct Oddity {
  std::size_t row = 0;
  bool is_mistake = false;  ///< otherwise it may be meant
  std::string problem;
  std::string hint;
};

/// Returns at most one oddity for each column, and one for a row that is no trial.
std::vector<Oddity> find_spreadsheet_oddities(const std::vector<Point>& rows);

}  // namespace ml_task::sweep
