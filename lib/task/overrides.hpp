#pragma once

#include <string>
#include <vector>

#include "document/key_path.hpp"
#include "task/task.hpp"
#include "util/environment.hpp"

namespace ml_task {

/// A value from the command line that replaces the file's. Its span is in the argument, so a
/// diagnostic about it points there.
struct Override {
  KeyPath path;
  Node value;
};

/// What the command line changes in a task, each list in the order of application.
struct Overrides {
  std::vector<Override> values;
  Variables template_values;
  Variables trial_values;  ///< the same, from a sweep; they need not be used
  std::vector<EnvVar> variables;
  std::vector<EnvVar> secrets;

  /// Reads `Key=value`, or several joined by commas. A comma starts another only before a task
  /// file's key and `=`. A value is text, never YAML, except that a list is `{a,b}` or `[a,b]`.
  /// Throws Error for an unknown key.
  void add_set(const std::string& argument);
  /// For a flag such as `--task_name`, which stands for the path `key`.
  void add_flag(const std::string& flag, const std::string& key, const std::string& value);
};

/// Applies `overrides.values`. Throws Error if the document has no place for one.
void apply_overrides(const Overrides& overrides, Node& document);

}  // namespace ml_task
