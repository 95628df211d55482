#pragma once

#include <string>

#include "sweep/stored_sweep.hpp"
#include "sweep/tracker.hpp"

// Cancels a sweep, from within its run or from another process.

namespace ml_task::sweep {

/// Cancels every task of the sweep that has not ended, and returns how many those were.
std::size_t cancel_trials(Sweep& sweep, Tracker& tracker);

/// Tells the sweep's controller to stop, if it has one, and cancels the trials. Throws Error if
/// there is no such sweep, or if a trial or the controller may still run.
SweepState cancel_sweep(const std::string& name, const Site& site, SweepEvents& events);

}  // namespace ml_task::sweep
