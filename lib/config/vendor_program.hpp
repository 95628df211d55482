#pragma once

#include <optional>

#include "util/environment.hpp"
#include "util/files.hpp"

// Finds the vendor's own CLI, for the commands that we lack.

namespace ml_task {

/// Returns the program that ML_TASK_VENDOR_CLI names. Otherwise it looks on the PATH and in
/// ~/.volc/bin, first for `volc.vendor` and then for a `volc` that is not this program.
std::optional<Path> find_vendor_cli(const Variables& environment);

}  // namespace ml_task
