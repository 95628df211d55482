#pragma once

#include <vector>

#include "document/source.hpp"
#include "task/task.hpp"

// Reads a `.env` file.

namespace ml_task {

/// Reads `NAME=value` lines, with or without `export`, quotes and comments. Nothing is expanded.
/// Such files hold secrets, so every variable is private, and an Error gives only a line's number.
std::vector<EnvVar> read_variable_lines(const Source& source);

}  // namespace ml_task
