#pragma once

#include <vector>

#include "util/files.hpp"
#include "util/time.hpp"

// Deletes old files from a folder.

namespace ml_task {

/// Deletes the files that have not been written for `lifetime`, and returns the newer ones. It
/// ignores a failure to delete.
std::vector<Path> remove_expired_files(const Path& folder, Duration lifetime);

}  // namespace ml_task
