#include "server/runner/workplace.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "server/api/api_error.hpp"
#include "server/runner/sandbox.hpp"
#include "task/launch_variables.hpp"
#include "util/digest.hpp"

namespace ml_task::server {
namespace {

/// Where a sandboxed task finds its own folder, which a mount could otherwise hide.
constexpr const char* sandboxed_job_folder = "/ml_platform";
constexpr const char* sandboxed_output_folder = "/ml_output";

/// The links of late mounts are made in one folder, which is later given the other name.
constexpr const char* hidden_mounts = "mounts.hidden";
constexpr const char* shown_mounts = "mounts";

/// Returns the job's mounts, without those for which the user chose the host's own folder.
std::vector<Mount> mounts_to_make(const JobSpec& spec) {
  std::vector<Mount> mounts = spec.mounts;
  std::erase_if(mounts, [&](const Mount& mount) {
    return spec.host.use_host_paths && path_exists(mount.path);
  });
  return mounts;
}

/// Returns where the task expects its uploaded code, or nothing if it has none.
std::optional<std::string> wanted_code_folder(const JobSpec& spec) {
  return find_variable(spec.variables, code_folder_variable);
}

}  // namespace

Variables host_environment(const JobSpec& spec) {
  if (spec.host.environment.empty()) {
    return HostOptions::of(process_environment(), /*use_host_paths=*/false).environment;
  }
  return spec.host.environment;
}

void check_host_paths(const JobSpec& spec) {
  if (spec.host.use_host_paths) {
    return;
  }
  std::vector<Mount> mounts = spec.mounts;
  if (const std::optional<std::string> code = wanted_code_folder(spec)) {
    mounts.push_back({.path = *code});
  }
  const auto on_host = std::ranges::find_if(mounts, path_exists, &Mount::path);
  if (on_host != mounts.end() && !find_bubblewrap(host_environment(spec))) {
    throw invalid_parameter(
        fmt::format("The mount path {} exists on this machine, and without a working bubblewrap "
                    "the task would use that very folder. Install bubblewrap, or add "
                    "`--use-host-paths` to allow it.",
                    on_host->path));
  }
}

Path work_folder(const Path& job_folder) {
  return job_folder / "work";
}

Path code_folder(const Path& job_folder, const std::string& instance) {
  return job_folder / "code" / instance;
}

void show_late_mounts(const Path& job_folder) {
  std::error_code ignored;
  std::filesystem::rename(job_folder / hidden_mounts, job_folder / shown_mounts, ignored);
}

Workplace::Workplace(const JobSpec& spec, Path job_folder, Path storage_folder, Path output_folder,
                     bool has_late_mounts)
    : spec_(spec),
      job_folder_(std::move(job_folder)),
      storage_folder_(std::move(storage_folder)),
      output_folder_(std::move(output_folder)),
      has_late_mounts_(has_late_mounts),
      mounts_(mounts_to_make(spec)),
      bubblewrap_(mounts_.empty() ? std::nullopt : find_bubblewrap(host_environment(spec))) {
  // A NAS that an earlier task gave only by its address keeps its files.
  for (Mount& mount : mounts_) {
    if (!mount.volume_by_address.empty() && !path_exists(storage_folder_ / mount.volume) &&
        path_exists(storage_folder_ / mount.volume_by_address)) {
      mount.volume = mount.volume_by_address;
    }
  }
}

Path Workplace::job_folder_in_task() const {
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
    run_without_sandbox(assignment);
  }
  const Path shell = find_program("bash", host_environment(spec_)).value_or("/bin/sh");
  program.arguments.push_back(shell);
  program.arguments.push_back(job_folder_in_task() / "command.sh");
  return assignment;
}

Path Workplace::late_link(const Mount& mount, const Path& folder) const {
  const std::string name = sha256_hex(mount.path);
  make_directories(job_folder_ / hidden_mounts);
  std::error_code ignored;  // Another instance may have made it.
  std::filesystem::create_symlink(folder, job_folder_ / hidden_mounts / name, ignored);
  return job_folder_in_task() / shown_mounts / name;
}

void Workplace::enter_sandbox(const Path& code, Program& program) const {
  std::vector<Binding> bindings{{job_folder_, sandboxed_job_folder},
                                {output_folder_, sandboxed_output_folder}};
  for (const Mount& mount : mounts_) {
    Binding binding{storage_folder_ / mount.volume, mount.path, mount.read_only};
    if (has_late_mounts_) {
      binding.target = Path("/ml_late") / sha256_hex(mount.path);
      bindings.push_back(
          {.source = late_link(mount, binding.target), .target = mount.path, .is_link = true});
    }
    bindings.push_back(std::move(binding));
  }
  const std::optional<std::string> wanted = wanted_code_folder(spec_);
  if (wanted) {
    bindings.push_back({code, *wanted});
  }
  program.arguments = sandbox_options(std::move(bindings));
  program.arguments.insert(program.arguments.begin(), *bubblewrap_);
  program.arguments.insert(program.arguments.end(),
                           {"--chdir", wanted.value_or(work_folder(job_folder_in_task()))});
}

void Workplace::run_without_sandbox(Assignment& assignment) const {
  Program& program = assignment.program;
  const Path archive = find_variable(spec_.variables, code_archive_variable).value_or("");
  for (const Mount& mount : mounts_) {
    const Path volume = storage_folder_ / mount.volume;
    const Path folder = has_late_mounts_ ? late_link(mount, volume) : volume;
    if (archive.parent_path() == mount.path) {
      program.environment[code_archive_variable] = folder / archive.filename();
    } else if (find_variable(spec_.variables, log_folder_variable) == mount.path) {
      program.environment[log_folder_variable] = folder;
    } else {
      assignment.notices.push_back(mount.path +
                                   " is not mounted, because that takes a working bubblewrap");
    }
  }
  if (const std::optional<std::string> wanted = wanted_code_folder(spec_)) {
    program.environment[code_folder_variable] = program.directory;
    const Path without_last_slash = Path(*wanted + '/').lexically_normal().parent_path();
    if (contains(spec_.command, without_last_slash.native())) {
      assignment.notices.push_back(fmt::format(
          "without a working bubblewrap the code is not at {}, but in the current folder, ${}",
          *wanted, code_folder_variable));
    }
  }
}

}  // namespace ml_task::server
