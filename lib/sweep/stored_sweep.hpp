#pragma once

#include <string>
#include <vector>

#include "sweep/events.hpp"
#include "sweep/journal.hpp"
#include "sweep/journal_finder.hpp"
#include "sweep/metric_options.hpp"
#include "sweep/site.hpp"
#include "sweep/trial_search.hpp"

// Reads sweeps that have been started. Nothing here takes the controller's lock, and all of it
// works with a disk that cannot be written.

namespace ml_task::sweep {

struct SweepState {
  Sweep sweep;
  bool has_controller = false;  ///< a `sweep run` with this home is running it
};

/// A sweep as its journal has it, for a command that reads or cancels it.
class StoredSweep {
 public:
  /// Warns if the journal may be another account's.
  StoredSweep(const std::string& name, const Site& site, Events& events);

  Sweep& sweep() { return sweep_; }
  Journal& journal() { return journal_; }

  /// Throws Error, of the kind NotFound, if the sweep has no trial.
  void require_trials() const;
  /// Keeps what has been learned for the next time, if that is possible.
  void save();
  SweepState take_state() &&;

 private:
  const Site& site_;
  Sweep sweep_;
  JournalFinder finder_;
  JournalPlace place_;
  Journal journal_;
};

/// Returns the sweep, brought up to date from the back end. Throws Error if there is none.
SweepState read_sweep(const std::string& name, const MetricOptions& metric, const Site& site,
                      SweepEvents& events, Reach reach = Reach::LikeKnownTrials);

/// Returns the sweeps that have a journal, by name, and as their journals have them.
std::vector<SweepState> list_sweeps(const Site& site);

/// Returns the task of the best trial. Throws Error if no trial can be named the best.
Task best_task(const Sweep& sweep, Jobs& jobs);

}  // namespace ml_task::sweep
