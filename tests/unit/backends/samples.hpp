#pragma once

#include <fmt/core.h>

#include "backend/jobs.hpp"

// What the unit tests of the back ends share.

namespace ml_task::test {

inline SubmitKey backend_sample_key() {
  return {.key_hash = "0000640000000000", .task_hash = "fedcba9876543210"};
}

/// Returns a task with one worker, which every back end takes as it is.
inline Task backend_sample_task() {
  return {.name = "train",
          .entrypoint = "python train.py",
          .image_url = "python:3.12",
          .queue_id = "q-1",
          .roles = {{.name = "worker", .resources = ResourceSpec{.cpu = 4, .memory_gib = 16}}}};
}

/// Returns the sample task after `edit` has changed it.
inline Task backend_sample_task(const std::function<void(Task&)>& edit) {
  Task task = backend_sample_task();
  edit(task);
  return task;
}

/// Returns a text such as "warning not-applied Tags, error unsupported ImageUrl".
inline std::string backend_findings_text(const Findings& findings) {
  Strings items;
  for (const Finding& finding : findings) {
    const char* severity = "note";
    if (finding.severity == Severity::Error) {
      severity = "error";
    } else if (finding.severity == Severity::Warning) {
      severity = "warning";
    }
    items.push_back(fmt::format("{} {} {}", severity, finding.code, finding.key));
  }
  return join(items, ", ");
}

inline std::string backend_outcome_text(const SendOutcome& outcome) {
  if (const Created* const created = std::get_if<Created>(&outcome)) {
    return "created " + created->id;
  }
  if (std::holds_alternative<Refused>(outcome)) {
    return "refused";
  }
  return std::holds_alternative<NotSent>(outcome) ? "not sent" : "maybe created";
}

}  // namespace ml_task::test
