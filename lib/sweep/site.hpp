#pragma once

#include <functional>
#include <string>

#include "backend/backend.hpp"
#include "util/files.hpp"

namespace ml_task::sweep {

/// Where one profile's sweeps run, and where they are recorded.
struct Site {
  Backend& backend;
  Path journals;      ///< the folder that a JournalFinder takes
  Duration settle{};  ///< the longest that a new task may be missing from listings
  /// Returns the whole command line for words such as `sweep list`, to put in a hint.
  std::function<std::string(const std::string& words)> command_line;
};

}  // namespace ml_task::sweep
