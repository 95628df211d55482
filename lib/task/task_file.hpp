#pragma once

#include <set>
#include <string>

#include "document/diagnostic.hpp"
#include "document/node.hpp"
#include "task/finding.hpp"
#include "task/overrides.hpp"
#include "task/task.hpp"

namespace ml_task {

/// A task, and where each of its settings was written.
class TaskFile {
 public:
  /// Reads as much of the file as it can, and collects every problem in diagnostics().
  explicit TaskFile(SourcePtr source, const Overrides& overrides = {});

  /// Takes a file of another kind, which the caller has checked and converted to a task's keys.
  TaskFile(SourcePtr source, Node document, Diagnostics diagnostics);

  [[nodiscard]] const SourcePtr& source() const { return source_; }
  [[nodiscard]] const Node& document() const { return document_; }
  /// Returns false if the source is not even a YAML mapping. task() is then empty.
  [[nodiscard]] bool is_readable() const { return document_.kind == Node::Kind::Mapping; }
  /// Returns the task, which is complete only if diagnostics() has no errors.
  [[nodiscard]] const Task& task() const { return task_; }
  [[nodiscard]] const Diagnostics& diagnostics() const { return diagnostics_; }
  /// Returns the NAME of each `${NAME}` that was filled in.
  [[nodiscard]] const std::set<std::string>& filled_names() const { return filled_names_; }

  /// Adds findings to diagnostics(), each at the place of its key. A finding about a value that
  /// has already been rejected is dropped, so that one mistake draws one message.
  void report(const Findings& findings) { place(findings, diagnostics_); }
  /// Returns the diagnostics that report() would add, and does not add them.
  [[nodiscard]] Diagnostics locate(const Findings& findings) const;
  /// Returns a collection with no diagnostics, which hides the same secrets as diagnostics().
  [[nodiscard]] Diagnostics empty_diagnostics() const { return locate({}); }

 private:
  void place(const Findings& findings, Diagnostics& diagnostics) const;

  SourcePtr source_;
  Node document_;
  Task task_;
  Diagnostics diagnostics_;
  std::set<std::string> filled_names_;
};

/// Returns whether the document is a job file of the vendor's `mlp` CLI, and so is no task file.
bool is_job_file(const Node& document);

}  // namespace ml_task
