#pragma once

#include <memory>

#include "backend/backend.hpp"
#include "backends/slurm/login_node.hpp"

// The back end for a Slurm cluster. It runs Slurm's own commands on a login node, and keeps its
// records in the profile's `WorkDir`. To follow a submit, start at submission.hpp.

namespace ml_task::slurm {

/// Starts no program and no connection.
std::unique_ptr<Backend> make_backend(Settings settings);

}  // namespace ml_task::slurm
