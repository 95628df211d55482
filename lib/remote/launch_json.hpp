#pragma once

#include <string>

#include "util/files.hpp"
#include "util/json_fwd.hpp"

namespace ml_task::remote {

/// What VS Code needs to attach to debugpy on this machine's port.
Json attach_configuration(int port, const Path& local_root, const std::string& remote_root);

/// The text of a launch.json with the configuration in place of that of the same name, or else
/// first. Comments and all else stay. Throws Error if the text has no list to put it in.
std::string with_configuration(const std::string& launch_json, const Json& configuration);

}  // namespace ml_task::remote
