#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "flows/submit.hpp"
#include "sweep/sweep.hpp"
#include "task/task_file.hpp"

namespace ml_task::sweep {

/// What checking every trial found.
struct Survey {
  double gpus = 0;                          ///< of all trials together
  std::optional<double> hourly_cost = 0;    ///< the same; nothing if a price is unknown
  std::optional<double> greatest_cost = 0;  ///< nothing also if a trial has no deadline
  std::optional<double> greatest_gpu_hours = 0;
  bool are_sizes_known = true;
  Strings unused_parameters;
  std::map<std::string, std::shared_ptr<const FrozenCode>> code;  ///< to upload, by location
};

/// How a sweep carries on that began under earlier rules for choosing the code's files.
struct Continuation {
  bool needs_upload = false;  ///< the code that it had is gone, so trials get what is here
  std::string warning;        ///< for when trials are left to submit
};

/// Makes each trial's task from the task file, when it is needed: a large sweep's would not fit in
/// memory together.
class TrialTasks {
 public:
  TrialTasks(std::string sweep, SourcePtr source, Overrides overrides, const SubmitOptions& options,
             Backend& backend);

  /// Checks every wanted trial, and notes its GPUs. It shows each kind of problem once, and throws
  /// Error if any trial could not be submitted.
  Survey check_all(Sweep& sweep, const std::function<void(const Diagnostics&)>& show);
  /// For a trial that has passed that check. Throws Error if it no longer does.
  Plan plan(const Trial& trial);
  /// From now on trials get this stored code in place of what the task file names.
  void use_code(const std::string& location) { code_location_ = location; }
  /// Nothing unless the trial had that hash under the earlier rules. From then on, trials get the
  /// archive that the sweep has stored already, so that they can be compared with the others.
  std::optional<Continuation> continue_earlier(const Trial& trial, const std::string& task_hash);

 private:
  [[nodiscard]] TaskFile file_for(const Trial& trial) const;
  Preparation prepare(const Trial& trial, const TaskFile& file);

  std::string sweep_;
  SourcePtr source_;
  Overrides overrides_;
  SubmitOptions options_;
  Jobs& jobs_;
  Preparer preparer_;
  std::string code_location_;
};

/// The top-level keys of the task file in which a submitted task differs from a planned one.
Strings changed_keys(Task submitted, Task planned);

}  // namespace ml_task::sweep
