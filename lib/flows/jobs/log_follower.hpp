#pragma once

#include <vector>

#include "flows/events.hpp"
#include "flows/jobs/log_reader.hpp"

// Follows one job's log as it grows, to its very end.

namespace ml_task {

/// How often the log of a job that has ended is read, if it keeps coming back partial. Each read
/// makes several requests.
inline constexpr int max_partial_reads = 3;

class LogFollower {
 public:
  LogFollower(const Job& job, const std::vector<InstanceName>& instances, const LogQuery& query,
              Logs& logs, Events& events);

  /// Reports the new lines, and returns whether there were any. A partial answer only draws a
  /// warning, since a later read may do better.
  bool catch_up();
  /// Call once the job has ended. It waits for the lines that may still be on their way, and
  /// reports any that came late. Throws PartialLog if the log cannot be had whole.
  void finish(const Job& job);

 private:
  bool drain();

  LogReader reader_;
  Duration lag_;
  Events& events_;
  bool has_read_early_ = false;
  bool has_warned_ = false;
};

}  // namespace ml_task
