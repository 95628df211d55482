#pragma once

#include <string>
#include <vector>

#include "sweep/space.hpp"

// Reads the file of `--rows`, which has one trial in each row.

namespace ml_task::sweep {

inline constexpr std::size_t max_rows_file_size = std::size_t{16} << 20U;

struct Rows {
  std::vector<Point> points;
  Strings warnings;  ///< about values that may not be what was meant
};

/// Reads CSV with a heading line, or JSON Lines; every row has the same columns. Throws Error,
/// naming the file and the line, for anything that could be misread.
Rows parse_rows(const std::string& file_name, std::string bytes);

}  // namespace ml_task::sweep
