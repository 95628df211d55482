#pragma once

#include "task/field.hpp"
#include "task/task.hpp"

// The tables that bind_task() and to_document() go by. task_keys.cpp defines them.

namespace ml_task {

const Fields<Task>& task_fields();
const Fields<ResourceSpec>& resource_spec_fields();

}  // namespace ml_task
