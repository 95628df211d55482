#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "task/task.hpp"

// Names the instances of a task, and reads those names.

namespace ml_task {

/// One replica of a role.
struct InstanceName {
  std::string role;
  std::int64_t index = 0;

  /// Returns a name such as `worker_0`.
  [[nodiscard]] std::string text() const;
  bool operator==(const InstanceName&) const = default;
};

/// Returns the instance whose log is shown if none is named: the first chief, head or worker.
InstanceName leading_instance(const std::vector<Role>& roles);

/// Reads `worker_0`, `worker-0`, and, if `job_id` is given, `JOB-worker-0`.
std::optional<InstanceName> parse_instance_name(std::string_view text,
                                                std::string_view job_id = {});

}  // namespace ml_task
