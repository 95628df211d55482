#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "flows/events.hpp"
#include "sweep/journal.hpp"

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

/// Keeps a sweep and its journal in step with the back end. It submits nothing. If a call throws
/// Error, nothing is lost and it can be made again.
class Tracker {
 public:
  /// `settle` is the longest that listings are taken to lag.
  Tracker(Sweep& sweep, Journal& journal, Backend& backend, SweepEvents& events, Duration settle);

  /// Finds the sweep's tasks by their keys, and takes in those that the journal lacks. With
  /// `stops_copies` it also stops a second task of one attempt. Returns the newest of a wanted
  /// trial.
  std::optional<Job> reconcile(bool stops_copies);
  /// Looks for the tasks of creates with no clear reply. A trial that has none after the settle
  /// time is pending again.
  void settle_doubts();
  /// Reads the status of all live trials at once.
  void poll();
  /// Reads the logs of trials that are over and, with `includes_live`, of those that run.
  void measure(bool includes_live);
  /// Whether a trial's task, end or metric is still to come.
  [[nodiscard]] bool is_waiting() const;
  [[nodiscard]] bool has_given_up_a_create() const { return has_given_up_; }

  void note_created(Trial& trial, const std::string& id);
  void note_refused(Trial& trial, const Error& error);
  /// Asks only once.
  void cancel(const Trial& trial);

 private:
  struct Found {
    Job job;
    int attempt = 0;
  };

  /// The caller's tasks of this sweep, earliest first.
  std::vector<Found> find_tasks(JobFilter filter);
  void recover_parameters();
  std::vector<Job> read_statuses(const std::vector<Trial*>& trials);
  void take_status(Trial& trial, const Job& job);
  std::unique_ptr<LogCursor> open_log(const Trial& trial);
  void read_log(LogCursor& cursor, Curve& curve) const;

  Sweep& sweep_;
  Journal& journal_;
  Backend& backend_;
  SweepEvents& events_;
  Duration settle_;
  Time started_ = now();  ///< an earlier process may have been sending until then
  MetricReader read_metric_;
  std::map<std::string, std::unique_ptr<LogCursor>> cursors_;  ///< of running trials, by id
  std::map<std::string, Job> jobs_;  ///< the last seen of each that is live or not yet measured
  std::set<std::string> cancelled_;
  bool has_given_up_ = false;
};

}  // namespace ml_task::sweep
