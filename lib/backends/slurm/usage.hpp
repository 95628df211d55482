#pragma once

#include <string_view>
#include <vector>

#include "backend/access.hpp"

// Reads what a job used from Slurm's accounting.

namespace ml_task::slurm {

/// A job's id follows this command.
inline constexpr const char* ask_usage =
    "sacct -nP --noconvert -o "
    "JobID,AllocCPUS,ElapsedRaw,TotalCPU,AllocTRES,NTasks,NNodes,MaxRSS -j ";

/// Reads what `ask_usage` printed, and returns one RoleUsage for each role of the job. Slurm's
/// figures count only once the job has ended.
std::vector<RoleUsage> parse_usage(const Job& job, std::string_view printed);

}  // namespace ml_task::slurm
