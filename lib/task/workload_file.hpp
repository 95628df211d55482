#pragma once

#include <cstdint>
#include <string>

#include "document/key.hpp"
#include "task/task_file.hpp"

// Reads the file of a dev box or of an online service.

namespace ml_task {

/// The things other than tasks that use a queue's resources.
enum class WorkloadKind : std::uint8_t { DevBox, Service };

/// The settings of a dev box or a service that a task does not have.
struct WorkloadExtras {
  std::int64_t volume_gib = 0;
  std::string volume_type;
  std::string ssh_key;
  std::int64_t port = 0;
};

/// Most of such a file is read as a task with one role, so that the same checks and resource rules
/// apply to it.
struct WorkloadFile {
  TaskFile as_task;
  WorkloadExtras extras;
};

const Key& workload_keys(WorkloadKind kind);
WorkloadFile read_workload_file(const SourcePtr& source, WorkloadKind kind);

/// Returns an error for each of the platform's limits on a dev box that the file is outside.
Findings check_dev_box_limits(const WorkloadFile& file);

}  // namespace ml_task
