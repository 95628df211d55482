#pragma once

#include "flows/events.hpp"
#include "sweep/sweep.hpp"

// Where a sweep reports while it works, since it never prints.

namespace ml_task::sweep {

class SweepEvents {
 public:
  virtual ~SweepEvents() = default;

  /// Its status has changed. If the sweep has a metric, an end is reported once that is known.
  virtual void trial_changed(const Sweep& sweep, const Trial& trial) = 0;
  /// After each round of questions to the back end.
  virtual void looked(const Sweep& sweep) = 0;
  /// For notes and warnings.
  virtual Events& messages() = 0;
};

}  // namespace ml_task::sweep
