#pragma once

#include <optional>
#include <vector>

#include "server/runner/instance_folder.hpp"

namespace ml_task::server {

/// The submitter's variables; the server's own stand in for those of a client that sent none.
Variables host_environment(const JobSpec& spec);

/// Throws ApiError if the job would take one of this machine's own folders for a mount.
void check_host_paths(const JobSpec& spec);

/// Where every instance of a job without code starts.
Path work_folder(const Path& job_folder);
/// An instance's own copy of the code, where it starts.
Path code_folder(const Path& job_folder, const std::string& instance);

/// Where a job's commands run: its own folder, its mounts, and a folder of code for each instance.
class Workplace {
 public:
  Workplace(const JobSpec& spec, Path job_folder, Path storage_folder, Path output_folder);

  /// The job's folder as its commands see it.
  [[nodiscard]] Path seen_job_folder() const;
  /// Makes the instance's folders. The environment holds only what has to differ from the job's.
  [[nodiscard]] Assignment assignment_for(const InstanceRecord& instance) const;

 private:
  void enter_sandbox(const Path& code, Program& program) const;
  void do_without_sandbox(Assignment& assignment) const;

  const JobSpec& spec_;
  Path job_folder_;
  Path storage_folder_;
  Path output_folder_;
  std::vector<Mount> mounts_;
  std::optional<Path> bubblewrap_;
};

}  // namespace ml_task::server
