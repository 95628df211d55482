#pragma once

#include "util/text.hpp"

namespace ml_task::cli {

/// Runs the command that `words` name, the first being the program's name. Reports every failure,
/// and returns the exit status.
int run(Strings words) noexcept;

}  // namespace ml_task::cli
