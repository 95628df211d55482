#pragma once

#include <string>

#include "backend/job.hpp"
#include "cli/views/table.hpp"

// Jobs in words, for people.

namespace ml_task::cli {

Cell status_cell(const Progress& progress);
/// Both use this machine's time zone, and return `-` for no time. The short one omits the year and
/// the seconds.
std::string time_text(const std::optional<Time>& time);
std::string short_time_text(const std::optional<Time>& time);
/// Returns the time from the launch to the end, or to now. Returns `-` before the launch.
std::string run_time_text(const Progress& progress);
/// Returns text such as "2 × ml.pni2 (1 GPU, 13 cores, 234 GiB)".
std::string role_text(const Role& role);
/// Returns text such as "2×1 GPU + 4 CPU".
std::string short_roles_text(const std::vector<Role>& roles);
Table job_table(const std::vector<Job>& jobs);

}  // namespace ml_task::cli
