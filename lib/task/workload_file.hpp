#pragma once

#include <cstdint>
#include <string>

#include "document/key.hpp"
#include "task/task_file.hpp"

namespace ml_task {

/// What takes a queue's resources, besides tasks.
enum class WorkloadKind : std::uint8_t { DevBox, Service };

/// What a dev box or a service has that a task has not.
struct WorkloadExtras {
  std::int64_t volume_gib = 0;
  std::string volume_type;
  std::string ssh_key;
  std::int64_t port = 0;
};

/// A dev box's or a service's file. The rest of it reads as a task with one role, so that the same
/// checks and resource rules apply.
struct WorkloadFile {
  TaskFile as_task;
  WorkloadExtras extras;
};

const Key& workload_keys(WorkloadKind kind);
WorkloadFile read_workload_file(const SourcePtr& source, WorkloadKind kind);

}  // namespace ml_task
