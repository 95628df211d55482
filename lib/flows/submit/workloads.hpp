#pragma once

#include "flows/events.hpp"
#include "flows/submit/check.hpp"
#include "task/workload_file.hpp"

// The checks that the file of a dev box or a service must pass.

namespace ml_task {

/// Checks the file offline and then against its queue, and reports what it finds. Returns the
/// request to send, or throws Error if the workload must not be created.
WorkloadRequest prepare_workload(WorkloadKind kind, WorkloadFile file, const SubmitOptions& options,
                                 Backend& backend, Events& events);

}  // namespace ml_task
