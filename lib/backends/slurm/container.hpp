#pragma once

#include <string>

#include "config/profile.hpp"
#include "resources/queue_facts.hpp"

// The parts of a batch script that depend on the profile's `Container`.

namespace ml_task::slurm {

/// Returns the bash with which an instance runs the task's command, in its image if there is one.
std::string exec_command(const Task& task, const Nodes& nodes, const SlurmSite& site);

/// Returns the options that make srun start an instance in the image, or "" unless pyxis is used.
std::string pyxis_options(const Task& task, const SlurmSite& site);

}  // namespace ml_task::slurm
