#pragma once

#include <optional>
#include <string>

#include "task/task.hpp"

// Reads what job.sh has to know of the profile's `SbatchOptions`.

namespace ml_task::slurm {

/// Returns the `#SBATCH` lines for the options.
std::string option_lines(const Strings& options);

/// Returns the time limit that the options give, if they give one. Zero stands for no limit.
std::optional<Seconds> time_limit_in(const Strings& options);

/// A `--signal`, which warns a job of its time limit. Slurm would send it to our own shells too,
/// and kill them. So job.sh asks for URG instead, which harms nothing, and passes the real signal
/// on itself.
struct WarningSignal {
  std::string name;         ///< such as `USR1`
  std::string replacement;  ///< the value of the `--signal` that takes its place
  bool is_for_batch_shell = false;
};

/// Returns nothing if there is no `--signal`, or if it is one that a program cannot handle.
std::optional<WarningSignal> warning_signal_in(const Strings& options);

}  // namespace ml_task::slurm
