#pragma once

#include "cli/commands/scripts/forwards.hpp"
#include "cli/options/run_options.hpp"
#include "cli/views/reporter.hpp"
#include "flows/submit.hpp"
#include "flows/watch.hpp"

namespace ml_task::cli {

/// Reads the project as `run`, `debug` and `shell` upload it: without its files of secrets.
SnapshotOptions snapshot_options_for(const RunRequest& request, const Arguments& arguments,
                                     Context& context);
/// Throws Error if the script or its working folder is not among what is uploaded.
void require_uploaded(const remote::RunSettings& settings, const Snapshot& snapshot);

/// Shows a task's progress and log, and forwards its ports once it runs.
class ScriptReporter : public Reporter {
 public:
  ScriptReporter(std::vector<int> exposed_ports, Context& context);

  void status_changed(const Job& job) override;
  void log_lines(const std::vector<LogLine>& lines) override;

  /// To the first node of the job that was last reported.
  [[nodiscard]] remote::Reach reach() const;
  Forwards& forwards() { return forwards_; }

 private:
  Context& context_;
  std::vector<int> ports_to_expose_;
  Job job_;
  Forwards forwards_;
};

/// The task of a `run`, `debug` or `shell`, from its submit to its end.
class ScriptJob {
 public:
  ScriptJob(const RunRequest& request, const Arguments& arguments, Context& context)
      : request_(request), arguments_(arguments), context_(context) {}

  /// Returns false for a dry run, which it has shown.
  bool submit(const std::string& command, bool needs_logs);
  void adopt(const std::string& id) { id_ = id; }
  [[nodiscard]] const std::string& id() const { return id_; }

  /// Prints the id, and how to get back to the task.
  void detach(const std::string& way_back) const;

  /// Ctrl-C and SIGTERM cancel the task. Whatever else ends the wait, such as a lost terminal or
  /// connection, leaves it running.
  Job wait(WatchOptions options, const std::string& way_back, Reporter& reporter) const;

  /// For a job that has ended. Returns its command's own status, if it has one.
  [[nodiscard]] ExitStatus conclude(const Job& job) const;

 private:
  void warn_of_losses(const Task& task) const;
  void remove_if_asked() const;

  const RunRequest& request_;
  const Arguments& arguments_;
  Context& context_;
  std::string id_;
};

}  // namespace ml_task::cli
