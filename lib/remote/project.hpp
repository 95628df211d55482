#pragma once

#include "document/diagnostic.hpp"
#include "document/node.hpp"
#include "util/files.hpp"

namespace ml_task::remote {

/// The folder that is uploaded with a script, and that holds its saved runs.
class Project {
 public:
  /// Throws Error unless it is a folder.
  explicit Project(const Path& root);
  /// Returns the nearest folder at or above `start` that has `.git` or `.ml_task`. The search stops
  /// before `home`.
  static std::optional<Project> around(const Path& start, const Path& home);

  [[nodiscard]] const Path& root() const { return root_; }
  /// Returns the root as a task's `UserCodePath`, which means the folder's contents.
  [[nodiscard]] std::string code_path() const { return root_ / ""; }
  /// Returns a path of this machine relative to the root, or nothing if it lies outside.
  [[nodiscard]] std::optional<std::string> relative_path(const Path& path) const;

  /// Returns the document of a saved run, not yet checked. Throws Error if there is none, or if it
  /// is not YAML.
  [[nodiscard]] Node load_run(const std::string& name) const;
  /// Writes a checked document, and returns the file. A variable that looks secret is kept by its
  /// name alone.
  [[nodiscard]] Path save_run(const std::string& name, Node document) const;

 private:
  [[nodiscard]] Path run_file(const std::string& name) const;

  Path root_;
};

/// Replaces the mapping's value for the key, or adds it.
void replace_entry(Node& mapping, const std::string& key, Node value);

}  // namespace ml_task::remote
