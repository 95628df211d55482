#pragma once

#include "util/environment.hpp"
#include "util/files.hpp"

// Where the user's files are. Each throws Error if that takes HOME and HOME is not set.

namespace ml_task {

Path config_file(const Variables& environment);
Path state_directory(const Variables& environment);
/// For what may be deleted at any time. Empty, and no error, if there is no home.
Path cache_directory(const Variables& environment);
/// The vendor's ~/.volc, which holds `credentials` and `config`.
Path volc_directory(const Variables& environment);

}  // namespace ml_task
