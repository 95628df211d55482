#pragma once

#include <optional>
#include <string>

#include "document/diagnostic.hpp"
#include "document/key.hpp"
#include "sweep/halving.hpp"
#include "sweep/space.hpp"

namespace ml_task::sweep {

/// What has to be watched over while a sweep runs.
struct Limits {
  std::optional<std::size_t> max_live;
  std::optional<double> max_gpu_hours;
  bool fails_fast = false;
  std::optional<Halving> halving;
};

/// A sweep as its file or the command line gives it.
struct Definition {
  std::string name;
  Path task_file;
  Space space;  ///< without its rows
  Path rows_file;
  Limits limits;
  std::string metric_name;
  std::string metric_pattern;
  std::string goal;  ///< `min`, `max`, or empty if not given
  std::string use;   ///< `last`, `best`, or empty if not given

  /// `earlier` with what is given here over it. Throws Error if there is no goal, and the name does
  /// not make one plain.
  [[nodiscard]] std::optional<Metric> metric(const std::optional<Metric>& earlier) const;
};

/// The key table of the sweep file.
const Key& sweep_keys();

/// To be trusted only if no errors were added. Paths are taken from the file's folder.
Definition read_sweep_file(const SourcePtr& source, Diagnostics& diagnostics);

}  // namespace ml_task::sweep
