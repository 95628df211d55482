#pragma once

#include "cli/options/run_options.hpp"
#include "cli/views/reporter.hpp"
#include "remote/forwards.hpp"
#include "remote/script_job.hpp"

// What `run`, `debug` and `shell` share in submitting and showing their task.

namespace ml_task::cli {

/// Shows a task's progress and log, and forwards its ports once it runs.
class ScriptReporter : public Reporter {
 public:
  ScriptReporter(std::vector<int> exposed_ports, Context& context);

  void status_changed(const Job& job) override;
  void log_lines(const std::vector<LogLine>& lines) override;

  /// Forwards the exposed ports, unless that has been done, and says where each is.
  void expose_ports(const remote::Reach& reach);
  /// Returns the way to the first node of the job that was last reported.
  [[nodiscard]] remote::Reach reach() const;
  remote::Forwards& forwards() { return forwards_; }

 private:
  Context& context_;
  std::vector<int> ports_to_expose_;
  Job job_;
  remote::Forwards forwards_;
};

/// The task of a `run`, `debug` or `shell`, from its submit to its end.
class ScriptJob {
 public:
  ScriptJob(const remote::RunRequest& request, const Arguments& arguments, Context& context)
      : request_(request), arguments_(arguments), context_(context) {}

  /// Returns false for a dry run, which it has shown.
  bool submit(const std::string& command, bool needs_logs);
  /// Takes a task that exists already, in place of a submit.
  void adopt(const std::string& id) { id_ = id; }
  [[nodiscard]] const std::string& id() const { return id_; }

  /// Prints the id, and the command `way_back` that leads to the task.
  void detach(const std::string& way_back) const;
  /// Watches the task. If that ends early, it cancels the task or says how to get back to it.
  Job wait(WatchOptions options, const std::string& way_back, Reporter& reporter) const;
  /// Shows how the job has ended. Returns its command's own status, if it has one.
  [[nodiscard]] ExitStatus conclude(const Job& job) const;

 private:
  void cancel(const std::vector<Job>& unfinished, Reporter& reporter) const;
  void remove_record() const;

  const remote::RunRequest& request_;
  const Arguments& arguments_;
  Context& context_;
  std::string id_;
};

}  // namespace ml_task::cli
