#pragma once

#include "resources/queue_facts.hpp"
#include "task/finding.hpp"

// The resource rules, which docs/resources.md states. Rules 1 and 2, about a role's form, are in
// task/checks.cpp.

namespace ml_task {

/// Applies the rules that need no queue. `GPUNum` must be in range, and a well-known GPU family
/// without GPUs gets a warning.
Findings check_resources(const Task& task);

/// What to do about a named flavor, for an account on the allowlist.
enum class Conversion : std::uint8_t {
  None,    ///< send the flavor as it is
  Make,    ///< send a flexible request in its place
  Expect,  ///< send the flavor, and say how the platform will shrink it
};

struct Verdict {
  Task task;  ///< with named flavors converted where the rules call for it
  Findings findings;
};

/// Applies the rules that need a queue. A rule whose facts are missing is left to the platform.
Verdict check_resources(Task task, const QueueFacts& queue, Conversion conversion);

/// Returns the warning for a queue that accepts no tasks.
Finding paused_queue(const QueueFacts& queue);

}  // namespace ml_task
