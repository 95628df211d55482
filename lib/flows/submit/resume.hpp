#pragma once

#include "backend/backend.hpp"

// `rerun --resume` starts a task that goes on with an earlier one's run.

namespace ml_task {

/// Throws Error, of the kind Refused, if a task of the run has not ended or is about to be retried.
/// Two at once would write over each other's checkpoints.
void require_run_is_idle(const JobDetails& earlier, Backend& backend);

}  // namespace ml_task
