#pragma once

#include "backend/jobs.hpp"

// `rerun --resume` starts a task that goes on with an earlier one's run.

namespace ml_task {

/// Throws Error, of the kind Refused, if a task of the run has not ended or is about to be retried.
/// Two at once would write over each other's checkpoints. `earlier` is the task that is resumed,
/// and `new_name` is the name of the one that resumes it.
void require_run_is_idle(const JobDetails& earlier, const std::string& new_name, Jobs& jobs);

}  // namespace ml_task
