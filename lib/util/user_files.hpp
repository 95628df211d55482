#pragma once

#include "util/files.hpp"

// Creates the files that a user asks for. Unlike our own state, they follow the umask.

namespace ml_task {

/// These work like open_file() and make_directories(), but what they create is not private.
Descriptor open_user_file(const Path& path, int flags);
void make_user_directories(const Path& path);

/// Gives the file `copy` the owner, group and mode of `original`. If the caller may not set that
/// owner and group, it returns false and leaves the mode as it is.
bool copy_owner_and_mode(const Path& original, const Descriptor& copy);

}  // namespace ml_task
