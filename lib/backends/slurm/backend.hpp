#pragma once

#include <memory>

#include "backend/backend.hpp"
#include "backends/slurm/login_node.hpp"

namespace ml_task::slurm {

std::unique_ptr<Backend> make_backend(Settings settings);

}  // namespace ml_task::slurm
