#pragma once

#include "util/environment.hpp"
#include "util/files.hpp"

// The file that a shell sources in order to use a running server.

namespace ml_task::server {

/// Writes an `export NAME=value` line for each variable. The file is private, since it holds keys.
void write_env_file(const Path& path, const Variables& variables);

}  // namespace ml_task::server
