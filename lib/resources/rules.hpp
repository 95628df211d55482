#pragma once

#include "resources/queue_facts.hpp"
#include "task/finding.hpp"

// The resource rules, which docs/resources.md states. Those about a role's form are the task
// reader's: see task/checks.cpp.

namespace ml_task {

/// The rules that need no queue: the range of `GPUNum`, and no GPUs on a well-known GPU family.
Findings check_resources(const Task& task);

/// What to do about a named flavor, for an account on the allowlist.
enum class Conversion : std::uint8_t {
  None,
  Make,
  Expect,  ///< say what the platform will make of it
};

struct Verdict {
  Task task;  ///< with named flavors converted where the rules call for it
  Findings findings;
};

/// The rules that need one. A fact that is missing lets the platform decide.
Verdict check_resources(Task task, const QueueFacts& queue, Conversion conversion);

Finding paused_queue(const QueueFacts& queue);

}  // namespace ml_task
