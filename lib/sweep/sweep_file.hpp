#pragma once

#include <optional>
#include <string>

#include "document/diagnostic.hpp"
#include "document/key.hpp"
#include "sweep/halving.hpp"
#include "sweep/metric_options.hpp"
#include "sweep/space.hpp"

// What defines a sweep, and how that is read from a sweep file.

namespace ml_task::sweep {

/// The limits that the controller enforces while a sweep runs.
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
  Space space;  ///< has no rows until load_rows() is called
  Path rows_file;
  Limits limits;
  MetricOptions metric;
};

/// Returns the key table of the sweep file.
const Key& sweep_keys();

/// Reads a sweep file. The result can be trusted only if no errors were added to `diagnostics`.
/// Relative paths start from the file's folder.
Definition read_sweep_file(const SourcePtr& source, Diagnostics& diagnostics);

/// Reads the definition's file of rows into its space, if it has one. Returns warnings about values
/// of rows and of parameters that may not be what was meant. Throws Error if the file is wrong.
Strings load_rows(Definition& definition);

}  // namespace ml_task::sweep
