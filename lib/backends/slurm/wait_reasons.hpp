#pragma once

#include <optional>
#include <string_view>

#include "task/finding.hpp"

// Explains the reasons that Slurm gives for a pending job.

namespace ml_task::slurm {

/// Returns what a reason such as `QOSMaxCpuPerJobLimit` means, or nothing if we do not know it.
std::optional<Finding> explain_wait(std::string_view reason);

}  // namespace ml_task::slurm
