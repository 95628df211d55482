#pragma once

#include <vector>

#include "util/files.hpp"
#include "util/time.hpp"

namespace ml_task {

/// Deletes the folder's files that have not been written for `lifetime`, as far as it can, and
/// returns the others.
std::vector<Path> remove_expired_files(const Path& folder, Duration lifetime);

}  // namespace ml_task
