#pragma once

#include <string>
#include <vector>

#include "util/environment.hpp"

// The task files that `ml_task template` prints.

namespace ml_task {

struct TaskTemplate {
  std::string name;
  std::string text;
  bool is_users = false;

  /// Returns the comment on its first line, which says what it is for.
  [[nodiscard]] std::string summary() const;
};

/// Returns the general template, whose required values are either examples or blank.
std::string starter_template(bool has_examples);

/// Returns our named templates and the user's, by name. The user's are the files
/// `templates/NAME.yaml` beside the config file, and replace ours of the same name.
std::vector<TaskTemplate> task_templates(const Variables& environment);

}  // namespace ml_task
