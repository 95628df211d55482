#pragma once

#include <map>
#include <memory>
#include <string>

#include "backend/backend.hpp"
#include "sweep/events.hpp"
#include "sweep/journal.hpp"

// Reads trials' metric values from their logs.

namespace ml_task::sweep {

/// Returns whether the job is only a placeholder for one that the back end no longer has.
inline bool is_deleted(const Job& job) {
  return job.roles.empty();
}

/// A measurer does nothing for a sweep without a metric.
class Measurer {
 public:
  Measurer(Sweep& sweep, Journal& journal, Backend& backend, SweepEvents& events);

  /// Remembers a trial's job as it was last seen, so that its log can be read.
  void note_job(const Job& job);
  void forget_job(const std::string& id) { logs_.erase(id); }
  [[nodiscard]] bool knows_job(const std::string& id) const { return logs_.contains(id); }

  /// Returns whether the trial is over, and its whole log is still to be read.
  [[nodiscard]] bool awaits(const Trial& trial) const;
  /// Returns how long it is until the last lines of every trial that is over can be read.
  [[nodiscard]] Duration time_until_logs_are_whole() const;
  /// Reads the logs of trials that are over and, with `includes_live`, of those that run. A partial
  /// log is no failure: it gives the trial no values, and is counted in Attempt::partial_reads.
  void measure(bool includes_live);

 private:
  struct Log {
    Job job;
    std::optional<Time> whole_at;       ///< by this machine's clock; set once the job has ended
    std::unique_ptr<LogCursor> cursor;  ///< while it is followed
  };

  void read_whole(Trial& trial, const Job& job);
  void read_new_lines(Trial& trial, Log& log);
  void note_partial(Trial& trial);
  /// A retry may resume from a checkpoint, so a trial's values are those of all its tries.
  Curve curve_of_earlier_tries(const Job& job);
  std::unique_ptr<LogCursor> open(const Job& job);
  void read_into(Curve& curve, LogCursor& cursor) const;

  Sweep& sweep_;
  Journal& journal_;
  Backend& backend_;
  SweepEvents& events_;
  MetricReader read_metric_;
  std::map<std::string, Log> logs_;  ///< of the jobs that are live or not yet measured, by id
  bool has_warned_ = false;
};

/// Throws Error, of the kind Unavailable, if a trial's log is partial.
void require_whole_logs(const Sweep& sweep);

}  // namespace ml_task::sweep
