#pragma once

#include "resources/queue_facts.hpp"
#include "util/json.hpp"

// API 2021-10-01, for the settings that matter too much to go without, and that only it carries.
// Its request is known from the vendor's old SDK and from users' clients.

namespace ml_task::volc {

/// The key that keeps others from seeing the task; empty if there is none.
std::string restricting_key(const Task& task);
/// Whether the task's framework is one that the newer API lacks.
bool has_older_framework(const Task& task);
/// Whether the task needs the older API, and can use it: there is no known form for a ResourceSpec.
bool uses_older_api(const Task& task);

/// The body of CreateCustomTask.
Json task_to_older_wire(const Task& task, const QueueFacts& queue);
/// Adds what only a GetCustomTask result tells.
void read_older_settings(JsonView older, Task& task);

}  // namespace ml_task::volc
