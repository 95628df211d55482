#pragma once

#include "util/files.hpp"

// Runs one instance in a process of its own, so that the instance can outlive the server.

namespace ml_task::server {

/// The hidden command that runs supervise().
inline constexpr const char* supervise_command = "supervise";

/// Runs the instance that the folder describes, writes its log and exit status, and enforces its
/// deadline. As a subreaper it inherits every process that the instance leaves behind, and it
/// returns when all of them have exited.
void supervise(const Path& instance_folder);

}  // namespace ml_task::server
