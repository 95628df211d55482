#pragma once

#include "util/environment.hpp"
#include "util/text.hpp"

// Standing in for the vendor's `volc` command.

namespace ml_task::cli {

/// Returns whether the program was started through a link named `volc`.
bool is_called_volc();

/// Replaces this process with the vendor's own CLI, run with `words`. It is for a command that we
/// lack. Throws Error if that CLI is not installed, or if the profile is read-only.
[[noreturn]] void pass_to_vendor(const Strings& words, const std::string& command,
                                 const Variables& environment);

}  // namespace ml_task::cli
