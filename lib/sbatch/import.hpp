#pragma once

#include <string>

#include "sbatch/directives.hpp"
#include "task/task.hpp"
#include "util/environment.hpp"

// From a batch script to a task.

namespace ml_task::sbatch {

/// The script as Slurm would take it: a `#!` line first, and Unix line ends. What had to be mended
/// draws a warning.
SourcePtr mend_script(const SourcePtr& source, Diagnostics& diagnostics);

/// A task that runs the script on any back end, with stand-ins for `srun` and Slurm's variables.
/// A directive that it cannot carry draws a warning. It has no image unless the script names one.
Task portable_task(const SourcePtr& script, const Directives& directives, Diagnostics& diagnostics);

/// A task whose command is the script, for Slurm itself: see is_batch_script(). Its roles are only
/// what the directives are sure to need.
Task native_task(const SourcePtr& script, const Directives& directives, Diagnostics& diagnostics);

/// Those of the caller's variables that the script reads, and that are not about this machine.
std::vector<EnvVar> variables_read_by(std::string_view script, const Variables& environment);

}  // namespace ml_task::sbatch
