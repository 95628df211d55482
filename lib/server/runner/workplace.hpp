#pragma once

#include <optional>
#include <vector>

#include "server/runner/instance_folder.hpp"

// Prepares the folders, mounts and command line with which a local job's instances run.

namespace ml_task::server {

/// Returns the submitter's variables, or the server's own if the client sent none.
Variables host_environment(const JobSpec& spec);

/// Throws ApiError if the job would take one of this machine's own folders for a mount.
void check_host_paths(const JobSpec& spec);

/// Returns the working folder of every instance of a job that has no code.
Path work_folder(const Path& job_folder);
/// Returns the folder with an instance's own copy of the code, which is also its working folder.
Path code_folder(const Path& job_folder, const std::string& instance);

/// Makes the job's mounts appear. With a scenario's `MountLag` they are late, as on the platform.
void show_late_mounts(const Path& job_folder);

/// Where a job's commands run: its own folder, its mounts, and a folder of code for each instance.
class Workplace {
 public:
  /// Late mounts lead nowhere until show_late_mounts() is called.
  Workplace(const JobSpec& spec, Path job_folder, Path storage_folder, Path output_folder,
            bool has_late_mounts);

  /// Returns the path at which the job's commands see its folder.
  [[nodiscard]] Path job_folder_in_task() const;
  /// Makes the instance's folders. The environment holds only what has to differ from the job's.
  [[nodiscard]] Assignment assignment_for(const InstanceRecord& instance) const;

 private:
  /// Returns a link that will lead to `folder` once the late mounts are shown.
  [[nodiscard]] Path late_link(const Mount& mount, const Path& folder) const;
  void enter_sandbox(const Path& code, Program& program) const;
  void run_without_sandbox(Assignment& assignment) const;

  const JobSpec& spec_;
  Path job_folder_;
  Path storage_folder_;
  Path output_folder_;
  bool has_late_mounts_;
  std::vector<Mount> mounts_;
  std::optional<Path> bubblewrap_;
};

}  // namespace ml_task::server
