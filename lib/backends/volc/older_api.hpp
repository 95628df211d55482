#pragma once

#include "resources/queue_facts.hpp"
#include "util/json.hpp"

// Maps a task to the API of 2021-10-01. We use that only for important settings that the newer API
// lacks. Its request is known from the vendor's old SDK and from users' clients.

namespace ml_task::volc {

/// Returns the name of the key that hides the task from others, or "" if nothing hides it.
std::string restricting_key(const Task& task);
/// Returns whether the task's framework is one that the newer API lacks.
bool has_older_framework(const Task& task);
/// Returns whether the task needs the older API, and can use it. Every role must have a named
/// flavor, because that API has no known form for a ResourceSpec.
bool uses_older_api(const Task& task);

/// Returns the body of CreateCustomTask.
Json task_to_older_wire(const Task& task, const QueueFacts& queue);
/// Adds to the task the settings that only a result of GetCustomTask has.
void read_older_settings(JsonView older, Task& task);

}  // namespace ml_task::volc
