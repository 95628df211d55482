#pragma once

#include <optional>
#include <vector>

#include "backend/backend.hpp"
#include "backend/runner.hpp"

// Gathers the evidence about a job that did not succeed.

namespace ml_task {

/// Why the guard ended a try.
struct GuardFinding {
  Instance instance;
  std::string text;

  [[nodiscard]] bool is_stall() const { return instance.exit_code == stalled_code; }
};

struct FailureDetails {
  std::optional<GuardFinding> guard;
  std::optional<Instance> instance;  ///< the first to fail
  std::vector<LogLine> last_lines;   ///< of that instance, or else of the leading one
  InstanceName lines_from;
  bool is_log_partial = false;
};

/// If the job has only just ended, this waits for its last lines. It never throws Error: what
/// cannot be read is left out.
FailureDetails examine_failure(const Job& job, Backend& backend);

/// Does as examine_failure(), but reads a log only if the guard may have ended the job.
std::optional<GuardFinding> find_guard_finding(const Job& job, Backend& backend);

/// Says how the job ended, which instance failed and, if `shows_lines`, what that printed last.
std::string describe_failure(const Job& job, const FailureDetails& details, bool shows_lines);

}  // namespace ml_task
