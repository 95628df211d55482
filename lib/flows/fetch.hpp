#pragma once

#include <cstddef>

#include "backend/access.hpp"

namespace ml_task {

/// Copies the job's ML_TASK_OUTPUT_DIR to `folder`, with this machine's tar, and returns how many
/// files that is. The folder appears whole or not at all. One that exists is an Error unless it
/// `overwrites` files there.
std::size_t fetch_output(const Job& job, const Path& folder, bool overwrites, Access& access,
                         const Variables& environment);

}  // namespace ml_task
