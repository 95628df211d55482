#pragma once

#include "flows/inspect/explain.hpp"

// Works out why a task has not started.

namespace ml_task {

/// Returns at least one reason. It reads the task's queue and who else waits in it.
std::vector<Inference> explain_wait(const Job& job, const Task& task, Backend& backend);

}  // namespace ml_task
