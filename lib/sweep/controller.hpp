#pragma once

#include <functional>
#include <optional>
#include <string>

#include "sweep/sweep_file.hpp"
#include "sweep/tracker.hpp"
#include "sweep/trial_tasks.hpp"

namespace ml_task::sweep {

struct RunOptions {
  Limits limits;
  bool is_dry = false;  ///< only resume() is called, and it changes nothing
  bool detaches = false;
  bool retries_failed = false;
  bool accepts_changes = false;
  bool shows_live_metric = false;
  Duration settle{};
};

/// Submits a sweep's trials, once each, and watches over them. The caller holds the journal's lock.
class Controller {
 public:
  Controller(Sweep& sweep, Journal& journal, TrialTasks& tasks, Backend& backend,
             SweepEvents& events, const RunOptions& options);

  /// Finds out what earlier runs did, and what is left to do. Throws Error if the task has changed
  /// since.
  void resume();
  /// Returns when every trial has ended or, if it detaches, has been submitted. It rides out an
  /// outage of up to an hour. If it cut the sweep short, it says why.
  std::optional<std::string> run();
  Tracker& tracker() { return tracker_; }

 private:
  void look();
  void measure();
  void enforce_limits();
  /// Whether it sent any.
  bool submit_some();
  [[nodiscard]] bool is_finished();

  Sweep& sweep_;
  Journal& journal_;
  TrialTasks& tasks_;
  Backend& backend_;
  SweepEvents& events_;
  const RunOptions& options_;
  Tracker tracker_;
  std::optional<std::string> reason_to_stop_;
  std::map<std::string, int> unclear_sends_;  ///< by trial
};

/// Cancels every task of the sweep that has not ended, and returns how many those were.
std::size_t cancel_sweep(Sweep& sweep, Tracker& tracker);

}  // namespace ml_task::sweep
