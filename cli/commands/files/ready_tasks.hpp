#pragma once

#include <string>
#include <vector>

#include "util/environment.hpp"

namespace ml_task::cli {

/// A task file to start from. Its first line is a comment that says what it is for.
struct ReadyTask {
  std::string name;
  std::string text;
  bool is_users = false;

  [[nodiscard]] std::string summary() const;
};

/// Ours, and the files `templates/NAME.yaml` beside the config file, which replace ours.
std::vector<ReadyTask> ready_tasks(const Variables& environment);

}  // namespace ml_task::cli
