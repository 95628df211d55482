#pragma once

#include <optional>

#include "document/diagnostic.hpp"
#include "task/task.hpp"

// Reads a job file of the vendor's `mlp` CLI. Such a file is the body of CreateJob in YAML, so it
// is mapped as a job is for `export`.

namespace ml_task::volc {

/// Returns whether the source is meant as a job file, even one with broken YAML.
bool is_meant_as_job_file(const SourcePtr& source);

/// Returns the task, with its secrets, and warns of each setting that a task file has no key for.
/// Returns nothing if `diagnostics` has got an error.
std::optional<Task> read_job_file(const SourcePtr& source, Diagnostics& diagnostics);

}  // namespace ml_task::volc
