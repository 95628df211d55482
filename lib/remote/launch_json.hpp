#pragma once

#include <string>

#include "util/files.hpp"
#include "util/json_fwd.hpp"

// Writes the configuration for `debug` into VS Code's launch.json.

namespace ml_task::remote {

/// Returns what VS Code needs to attach to debugpy on this machine's port.
Json attach_configuration(int port, const Path& local_root, const std::string& remote_root);

/// Returns the text of a launch.json with the configuration in it. That replaces one of the same
/// name, or else becomes the first. Comments and all else stay. Throws Error if the text has no
/// list to put it in.
std::string with_configuration(const std::string& launch_json, const Json& configuration);

}  // namespace ml_task::remote
