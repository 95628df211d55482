#pragma once

#include <optional>
#include <string>

#include "util/files.hpp"

// Recognises the files that should not be uploaded with a task's code.

namespace ml_task {

/// Returns what kind of secret the file `base / path` is, such as "a private key", or nothing for
/// an ordinary file. To keep large projects quick, it reads only a file that `is_task_file` or
/// whose name suggests a secret.
std::optional<std::string> secret_in(const Path& base, std::string_view path, bool is_task_file);

}  // namespace ml_task
