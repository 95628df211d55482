#pragma once

#include <optional>
#include <vector>

#include "backend/jobs.hpp"
#include "batch/member.hpp"
#include "diagnosis/diagnose.hpp"
#include "document/node.hpp"

// What a run of a batch is given: its options, and what is particular to its kind.

namespace ml_task::batch {

/// The limits that the controller enforces while a batch runs.
struct Limits {
  std::optional<std::size_t> max_live;
  std::optional<double> max_gpu_hours;
  bool fails_fast = false;
};

/// Reads `MaxConcurrent`, `MaxGpuHours` and `FailFast` from a file that has been checked.
inline Limits bind_limits(const Node& document) {
  return {.max_live = document["MaxConcurrent"].integer(),
          .max_gpu_hours = document["MaxGpuHours"].number(),
          .fails_fast = document["FailFast"].flag()};
}

struct RunOptions {
  Limits limits;
  std::optional<std::int64_t> max_gpus;  ///< the profile's, for all of the user's live tasks
  Path recent;                           ///< the folder of RecentSubmits; empty for none
  std::string scope;                     ///< tells this back end's recent submits from others'
  bool is_dry = false;  ///< Controller::run() is not called, and nothing is changed
  bool detaches = false;
  bool retries_failed = false;
  bool cancels_on_exit = false;
  bool shows_live_readings = false;
  bool stops_futile_retries = false;
  CausePatterns patterns;
};

struct EarlyStop {
  Member* member = nullptr;
  bool has_diverged = false;
};

class Work {
 public:
  virtual ~Work() = default;

  /// Plans a member that is pending. Throws Error, which ends the run unless it is an outage.
  virtual Plan plan(const Member& member) = 0;
  /// Adds the members that may start now. It is called in every round.
  virtual void advance() {}
  /// Returns whether find_early_stops() goes by the logs of members that still run.
  [[nodiscard]] virtual bool judges_live_logs() const { return false; }
  /// Returns the live members that should be stopped, and are not being stopped yet.
  virtual std::vector<EarlyStop> find_early_stops() { return {}; }
  /// Returns phrases, such as "early stopping", for what it does only while it is running.
  [[nodiscard]] virtual Strings duties() const { return {}; }
};

}  // namespace ml_task::batch
