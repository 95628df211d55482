#pragma once

#include <functional>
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
  /// If set, a watch that throws first tells it of each task that is not over, as its newest job
  /// was last seen. A job that was never seen has only its id.
  std::function<void(std::vector<Job>)> on_early_end;
};

/// Every task has ended, but the followed log could not be had whole.
class EndedWithPartialLog : public Error {
 public:
  EndedWithPartialLog(const Error& cause, std::vector<Job> ended)
      : Error(cause), ended_(std::move(ended)) {}

  [[nodiscard]] const std::vector<Job>& ended() const { return ended_; }

 private:
  std::vector<Job> ended_;
};

/// Reports changes of status until every task has ended, and returns the last job of each. It rides
/// out an outage of up to an hour, except at its very start with no timeout, where a wrong setting
/// is the likelier cause. Throws Error, of the kind TimedOut for either timeout, or
/// EndedWithPartialLog. A timeout that only cuts short the wait for late log lines is a warning.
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
