#pragma once

#include <string>

#include "backend/jobs.hpp"
#include "flows/events.hpp"

namespace ml_task {

/// Changes the task, or its latest retry if it has one, and returns that job as it is afterwards.
/// Throws Error if the change is invalid, or cannot be made.
JobDetails update_task(const std::string& id, const JobChange& change, Jobs& jobs, Events& events);

}  // namespace ml_task
