#pragma once

#include <fmt/core.h>

#include <string>

#include "task/task_file.hpp"

// Tasks for the queue that a100_queue() makes.

namespace ml_task::test {

/// Returns a task file with one role, whose size is `resources`. `more` is added at its end.
inline std::string task_text_with(const std::string& resources, const std::string& more = "") {
  return fmt::format(R"(TaskName: train
Entrypoint: python train.py
ImageUrl: python:3.10
Framework: Custom
TaskRoleSpecs:
  - RoleName: worker
    RoleReplicas: 1
    {}
{})",
                     resources, more);
}

/// Returns the keys that ask for the offer that has that many GPUs.
inline std::string offer_of_gpus(int gpus) {
  return fmt::format(
      "Flavor: custom\n    ResourceSpec: {{Family: ml.pni2, CPU: {}, Memory: {}, GPUNum: {}}}",
      12 * gpus, 120 * gpus, gpus);
}

inline TaskFile task_file_with(const std::string& resources, const std::string& more = "") {
  return TaskFile(make_source("task.yaml", task_text_with(resources, more)));
}

}  // namespace ml_task::test
