#pragma once

#include "resources/rules.hpp"

// Changing a task between named flavors and flexible requests, for good.

namespace ml_task {

/// Each named flavor becomes what a submit would convert it to. The findings say what each role
/// loses, under the code `converted`, or why it stays, under `no-match` and `unknown-flavor`.
Verdict to_flexible(Task task, const QueueFacts& queue);

/// Returns the findings of to_flexible() for the roles that would lose resources or stay as they
/// are.
Findings drawbacks_of_flexible(const Task& task, const QueueFacts& queue);

/// Each flexible request becomes the smallest flavor that covers it with the same GPUs.
Verdict to_flavors(Task task, const QueueFacts& queue);

}  // namespace ml_task
