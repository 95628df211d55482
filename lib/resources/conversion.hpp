#pragma once

#include "resources/rules.hpp"

// Converts a task between named flavors and flexible requests, for `convert` and `queue audit`.

namespace ml_task {

/// Converts each named flavor as a submit would. A role that is converted gets a finding with the
/// code `converted`. One that is not gets `no-match` or `unknown-flavor`.
Verdict to_flexible(Task task, const QueueFacts& queue);

/// Returns the findings of to_flexible() for the roles that would lose resources or stay as they
/// are.
Findings drawbacks_of_flexible(const Task& task, const QueueFacts& queue);

/// Converts each flexible request to the smallest flavor that covers it with the same GPUs.
Verdict to_flavors(Task task, const QueueFacts& queue);

}  // namespace ml_task
