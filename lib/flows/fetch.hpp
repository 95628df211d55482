#pragma once

#include <cstddef>

#include "backend/backend.hpp"

// What a job wrote: output_scripts.hpp says which files those are.

namespace ml_task {

struct Fetched {
  std::size_t files = 0;
  Strings set_aside;  ///< the folders for files whose paths were taken by others
};

/// Copies what the job and its other tries wrote to `folder`, with this machine's tar. The folder
/// appears whole or not at all. One that exists is an Error unless it `overwrites` files there.
/// The back end must have an Access.
Fetched fetch_output(const Job& job, const Path& folder, bool overwrites, Backend& backend,
                     const Variables& environment);

/// Deletes a job that has ended, but not what it wrote. Returns the folder where that stays, on the
/// job's machine; empty if it wrote nothing, or the back end keeps no files.
std::string delete_keeping_output(const std::string& id, Backend& backend);

}  // namespace ml_task
