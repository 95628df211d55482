#pragma once

#include <vector>

#include "flows/events.hpp"
#include "sweep/trial_tasks.hpp"

// Keeps a sweep's trials comparable when its task or its code has changed between two runs.

namespace ml_task::sweep {

/// Compares the tasks that earlier runs `submitted`, oldest first, with what would be submitted
/// now. If only the code has changed, it makes the remaining trials of an unfinished sweep use the
/// stored code. Throws Error for any other change.
void check_for_changes(const std::vector<Job>& submitted, bool retries_failed, Sweep& sweep,
                       TrialTasks& tasks, Backend& backend, Events& events);

}  // namespace ml_task::sweep
