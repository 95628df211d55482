#pragma once

#include <string_view>

#include "cli/terminal/terminal.hpp"
#include "util/files.hpp"

// Saving a result in a file.

namespace ml_task::cli {

/// Writes a file for the user. An existing file that differs may have been edited, so it is kept as
/// NAME.bak, with a warning. A file that `has_secrets` is made private.
void save_keeping_earlier(const Path& path, std::string_view content, const Terminal& terminal,
                          bool has_secrets = false);

}  // namespace ml_task::cli
