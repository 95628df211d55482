#pragma once

#include "util/files.hpp"

namespace ml_task::server {

/// The hidden command that runs supervise().
inline constexpr const char* supervise_command = "supervise";

/// The whole life of a supervisor process. It runs the instance that the folder describes, and owns
/// its log, deadline and exit status, so that the instance can outlive the server. As a subreaper
/// it inherits every process that the instance leaves behind, and returns when all are gone.
void supervise(const Path& instance_folder);

}  // namespace ml_task::server
