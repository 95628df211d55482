#pragma once

#include <functional>

#include "backend/backend.hpp"
#include "flows/submit.hpp"
#include "task/workload_file.hpp"

// The checks that the file of a dev box or a service must pass. Both functions give what they find
// to `show`, and then throw Error if it forbids creating the workload.

namespace ml_task {

/// Applies the resource rules that need no network.
void check_workload_offline(WorkloadFile& file, const SubmitOptions& options,
                            const std::function<void(const Diagnostics&)>& show);

/// Applies the rules that need the queue, and returns the request to send.
WorkloadRequest prepare_workload(WorkloadKind kind, const WorkloadFile& file,
                                 const SubmitOptions& options, Backend& backend,
                                 const std::function<void(const Diagnostics&)>& show);

}  // namespace ml_task
