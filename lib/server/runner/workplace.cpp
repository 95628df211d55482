#include "server/runner/workplace.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "server/api/api_error.hpp"
#include "server/runner/sandbox.hpp"
#include "task/launch_variables.hpp"

namespace ml_task::server {
namespace {

/// Where a sandboxed task finds its own folder, which a mount could otherwise hide.
constexpr const char* sandboxed_job_folder = "/ml_platform";
constexpr const char* sandboxed_output_folder = "/ml_output";

/// The mounts that are not to be the host's own folders.
std::vector<Mount> mounts_to_make(const JobSpec& spec) {
  std::vector<Mount> mounts = spec.mounts;
  std::erase_if(mounts, [&](const Mount& mount) {
    return spec.host.use_host_paths && path_exists(mount.path);
  });
  return mounts;
}

/// Where the task wants its uploaded code, if it has any.
std::optional<std::string> wanted_code_folder(const JobSpec& spec) {
  return find_variable(spec.variables, code_folder_variable);
}

}  // namespace

Variables host_environment(const JobSpec& spec) {
  return spec.host.environment.empty() ? HostOptions::of(process_environment(), false).environment
                                       : spec.host.environment;
}

void check_host_paths(const JobSpec& spec) {
  std::vector<Mount> mounts = spec.mounts;
  mounts.push_back({.path = wanted_code_folder(spec).value_or("")});
  const auto on_host = std::ranges::find_if(mounts, path_exists, &Mount::path);
  if (on_host != mounts.end() && !spec.host.use_host_paths &&
      !find_bubblewrap(host_environment(spec))) {
    throw invalid_parameter(
        fmt::format("The mount path {} exists on this machine, and without a working bubblewrap "
                    "the task would use "
                    "that very folder. Install bubblewrap, or add `--use-host-paths` to allow it.",
                    on_host->path));
  }
}

Path work_folder(const Path& job_folder) {
  return job_folder / "work";
}

Path code_folder(const Path& job_folder, const std::string& instance) {
  return job_folder / "code" / instance;
}

Workplace::Workplace(const JobSpec& spec, Path job_folder, Path storage_folder, Path output_folder)
    : spec_(spec),
      job_folder_(std::move(job_folder)),
      storage_folder_(std::move(storage_folder)),
      output_folder_(std::move(output_folder)),
      mounts_(mounts_to_make(spec)),
      bubblewrap_(mounts_.empty() ? std::nullopt : find_bubblewrap(host_environment(spec))) {}

Path Workplace::seen_job_folder() const {
  return bubblewrap_ ? sandboxed_job_folder : job_folder_;
}

Assignment Workplace::assignment_for(const InstanceRecord& instance) const {
  Assignment assignment{.deadline = spec_.deadline};
  Program& program = assignment.program;
  program.directory = wanted_code_folder(spec_) ? code_folder(job_folder_, instance.name())
                                                : work_folder(job_folder_);
  make_directories(program.directory);
  make_directories(output_folder_);
  program.environment[output_folder_variable] =
      bubblewrap_ ? sandboxed_output_folder : output_folder_;
  if (bubblewrap_) {
    enter_sandbox(program.directory, program);
  } else {
    do_without_sandbox(assignment);
  }
  program.arguments.insert(program.arguments.end(),
                           {find_program("bash", host_environment(spec_)).value_or("/bin/sh"),
                            seen_job_folder() / "command.sh"});
  return assignment;
}

void Workplace::enter_sandbox(const Path& code, Program& program) const {
  std::vector<Binding> bindings{{job_folder_, sandboxed_job_folder},
                                {output_folder_, sandboxed_output_folder}};
  for (const Mount& mount : mounts_) {
    bindings.push_back({storage_folder_ / mount.volume, mount.path, mount.read_only});
  }
  const std::optional<std::string> wanted = wanted_code_folder(spec_);
  if (wanted) {
    bindings.push_back({code, *wanted});
  }
  program.arguments = sandbox_options(std::move(bindings));
  program.arguments.insert(program.arguments.begin(), *bubblewrap_);
  program.arguments.insert(program.arguments.end(),
                           {"--chdir", wanted.value_or(work_folder(seen_job_folder()))});
}

void Workplace::do_without_sandbox(Assignment& assignment) const {
  Program& program = assignment.program;
  const Path archive = find_variable(spec_.variables, code_archive_variable).value_or("");
  for (const Mount& mount : mounts_) {
    if (archive.parent_path() == mount.path) {
      program.environment[code_archive_variable] =
          storage_folder_ / mount.volume / archive.filename();
    } else {
      assignment.notices.push_back(mount.path +
                                   " is not mounted, because that takes a working bubblewrap");
    }
  }
  if (const std::optional<std::string> wanted = wanted_code_folder(spec_)) {
    program.environment[code_folder_variable] = program.directory;
    if (contains(spec_.command, Path(*wanted + '/').lexically_normal().parent_path().native())) {
      assignment.notices.push_back(fmt::format(
          "without a working bubblewrap the code is not at {}, but in the current folder, ${}",
          *wanted, code_folder_variable));
    }
  }
}

}  // namespace ml_task::server
