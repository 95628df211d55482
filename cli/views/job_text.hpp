#pragma once

#include <string>

#include "backend/job.hpp"
#include "cli/views/table.hpp"

// Jobs in words, for people.

namespace ml_task::cli {

Cell status_cell(const Progress& progress);
/// In this machine's time zone; `-` for none.
std::string time_text(const std::optional<Time>& time);
/// From its launch to its end, or to now; `-` before its launch.
std::string run_time_text(const Progress& progress);
/// "2 × ml.pni2 (1 GPU, 13 cores, 234 GiB)"
std::string role_text(const Role& role);
/// "2×1 GPU + 4 CPU"
std::string short_roles_text(const std::vector<Role>& roles);
Table job_table(const std::vector<Job>& jobs);

}  // namespace ml_task::cli
