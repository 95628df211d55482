#pragma once

#include "util/environment.hpp"
#include "util/text.hpp"

namespace ml_task::cli {

/// Whether the program was started through a link named `volc`.
bool is_called_volc();

/// Becomes the vendor's own CLI, run with `words`, for a command that we lack. Throws Error if it
/// is not installed.
[[noreturn]] void pass_to_vendor(const Strings& words, const std::string& command,
                                 const Variables& environment);

}  // namespace ml_task::cli
