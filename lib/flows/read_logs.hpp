#pragma once

#include <optional>
#include <string>

#include "backend/backend.hpp"
#include "flows/events.hpp"

namespace ml_task {

/// The instance that `name` spells or, for an empty name, the one that leads the job. Throws Error
/// if the job has no such instance.
InstanceName choose_instance(const Job& job, const std::string& name);

/// Reports the lines that are there now, or the first `most` of them.
void read_log(const Job& job, const LogQuery& query, std::optional<std::size_t> most, Logs& logs,
              Events& events);

/// Reports lines and changes of status until the job has ended and its log is drained. Returns the
/// job as it ended.
Job follow_log(Job job, const LogQuery& query, Backend& backend, Events& events);

}  // namespace ml_task
