#pragma once

#include <vector>

#include "document/source.hpp"
#include "task/task.hpp"

namespace ml_task {

/// Reads a `.env` file: `NAME=value` lines, with or without `export`, quotes and comments. Nothing
/// is expanded. Such files hold secrets, so every variable is private, and an Error names a line by
/// its number alone.
std::vector<EnvVar> read_variable_lines(const Source& source);

}  // namespace ml_task
