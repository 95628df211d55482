#pragma once

#include <optional>
#include <string_view>

#include "util/files.hpp"

// Keeps a copy of a user's file that is about to be overwritten.

namespace ml_task {

/// If `path` is a file that differs from `new_content`, this copies it to NAME.bak, or to NAME.bak2
/// and so on if that exists, and returns the copy's path.
std::optional<Path> back_up_if_different(const Path& path, std::string_view new_content);

}  // namespace ml_task
