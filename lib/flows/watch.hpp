#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "flows/events.hpp"

namespace ml_task {

/// Which lines to report while watching one task.
struct LogWish {
  std::string instance;  ///< as choose_instance() takes it
  bool all_instances = false;
  LogQuery query;

  [[nodiscard]] std::vector<InstanceName> instances_of(const Job& job) const;
};

struct WatchOptions {
  std::optional<Duration> timeout;
  std::optional<Duration> queue_timeout;  ///< for each try to start
  Duration already_waited{};              ///< counts towards `timeout`
  bool follows_retries = true;
  /// The tasks were only just created, so for a while "not found" is no more than an outage.
  bool are_new = false;
  bool ends_when_running = false;
  std::optional<LogWish> log;
};

/// Reports changes of status until every task has ended, and returns the last job of each. It rides
/// out an outage of up to an hour, except at its very start with no timeout, where a wrong setting
/// is the likelier cause. Throws Error, of the kind TimedOut for either timeout. If a log
/// stays partial, it throws that once every task has ended.
std::vector<Job> watch(const Strings& ids, const WatchOptions& options, Backend& backend,
                       Events& events);

/// Why a job did not succeed, as far as can be read.
struct Autopsy {
  std::optional<Instance> instance;  ///< the first to fail
  std::vector<LogLine> last_lines;   ///< of that instance, or else of the leading one
  InstanceName lines_from;
  bool is_log_partial = false;
};

/// Waits for the last lines of a job that has only just ended. Never throws Error: what cannot be
/// read is left out.
Autopsy examine_failure(const Job& job, Backend& backend);

}  // namespace ml_task
