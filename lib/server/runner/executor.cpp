// The Runner that runs each instance as a real process, under a supervisor.

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "server/api/api_error.hpp"
#include "server/runner/instance_folder.hpp"
#include "server/runner/log_file.hpp"
#include "server/runner/runner.hpp"
#include "server/runner/supervisor.hpp"
#include "server/runner/workplace.hpp"
#include "server/state_directory.hpp"
#include "task/launch_variables.hpp"
#include "util/file_lock.hpp"
#include "util/interrupt.hpp"
#include "util/loopback.hpp"

namespace ml_task::server {
namespace {

constexpr std::int64_t max_instances = 256;

Launch launch_of(const JobRecord& job, const Path& job_folder) {
  const JobSpec& spec = *job.spec;
  Launch launch{
      .id = job.id,
      .name = spec.name,
      .owner = find_variable(host_environment(spec), "USER").value_or(std::to_string(getuid())),
      .image = spec.image,
      .command = spec.command,
      .framework = spec.framework,
      .network_interface = "lo",
      .hostfile_path = job_folder / "hostfile"};
  for (const RoleSpec& role : spec.roles) {
    launch.roles.push_back({role.name, role.size.cpu, role.size.memory_gib, role.size.gpus});
    for (const InstanceRecord& instance : job.instances) {
      if (instance.role == role.name) {
        launch.roles.back().instances.push_back(
            {loopback_address, static_cast<int>(instance.port)});
      }
    }
  }
  return launch;
}

/// Adds the variables of the job, of the platform and of the submitter, in that order of
/// precedence. A variable that is already set keeps its value.
void add_variables(Variables& environment, const JobSpec& spec, const Launch& launch,
                   const InstanceRecord& instance) {
  const LaunchRole& role = *std::ranges::find(launch.roles, instance.role, &LaunchRole::name);
  environment.merge(Variables(spec.variables));
  environment.merge(launch_variables(launch, role, instance.index));
  environment.merge(host_environment(spec));
  environment.emplace("PYTHONUNBUFFERED", "1");
}

class Executor final : public Runner {
 public:
  Executor(const StateDirectory& directory, Duration mount_lag)
      : directory_(directory), mount_lag_(mount_lag) {}

  void check(const JobSpec& spec) override {
    std::int64_t instances = 0;
    for (const RoleSpec& role : spec.roles) {
      instances += role.replicas;
    }
    if (instances > max_instances) {
      throw invalid_parameter(fmt::format(
          "The task has {} instances, and one machine runs at most {}. Lower `RoleReplicas`.",
          instances, max_instances));
    }
    check_host_paths(spec);
  }

  void place(JobRecord& job) override {
    // The ports stay open until all are chosen, so that no two are the same.
    std::vector<Listener> listeners;
    listeners.reserve(job.instances.size());
    for (InstanceRecord& instance : job.instances) {
      listeners.push_back(listen_on_loopback(0));
      instance.port = listeners.back().port;
    }
  }

  bool start(const JobRecord& job) override {
    const Path job_folder = directory_.job_folder(job.id);
    const Workplace workplace(*job.spec, job_folder, directory_.storage_folder(),
                              directory_.output_folder(job.output_id()), mount_lag_ > Duration());
    const Launch launch = launch_of(job, workplace.job_folder_in_task());
    // A restarted server must not replace a script that a shell is reading.
    if (!path_exists(job_folder / "command.sh")) {
      make_directories(job_folder);
      replace_file(job_folder / "hostfile", mpi_hostfile(launch));
      replace_file(job_folder / "command.sh", job.spec->command + '\n');
    }
    for (const InstanceRecord& instance : job.instances) {
      if (runs_command(launch.framework, instance.role, instance.index)) {
        Assignment assignment = workplace.assignment_for(instance);
        assignment.usage_file = directory_.usage_file(job.id, instance.name());
        add_variables(assignment.program.environment, *job.spec, launch, instance);
        start_supervisor(folder_of(job, instance), assignment);
      }
    }
    return true;
  }

  void poll(const JobRecord& job, InstanceRecord& instance, std::vector<LogRow>& rows) override {
    if (mount_lag_ > Duration() && job.started && now() >= *job.started + mount_lag_) {
      show_late_mounts(directory_.job_folder(job.id));
    }
    const InstanceFolder folder = folder_of(job, instance);
    if (!path_exists(folder.lock_file())) {
      // It has no supervisor: it runs no command, or the job was stopped before it could start.
      if (job.verdict) {
        instance.exit = {now(), 0, Cause::Stopped};
      } else if (runs_command(job.spec->framework, instance.role, instance.index)) {
        instance.exit = kill_orphans(job);
      }
      return;
    }
    const bool is_supervised = FileLock::is_held(folder.lock_file());
    if (is_supervised && job.verdict) {
      if (job.verdict->state == State::Stopped) {
        open_file(folder.may_save_file(), O_WRONLY | O_CREAT);
      }
      open_file(folder.stop_file(), O_WRONLY | O_CREAT);
    }
    const bool has_read_all = read_new_lines(folder.log_file(), job.id, instance, rows);
    if (has_read_all && !is_supervised) {
      const std::optional<Exit> exit = folder.read_exit();
      instance.exit = exit ? *exit : kill_orphans(job);
    }
  }

  void change_deadline(const JobRecord& job) override {
    for (const InstanceRecord& instance : job.instances) {
      const InstanceFolder folder = folder_of(job, instance);
      if (path_exists(folder.path())) {
        folder.write_deadline(job.spec->deadline);
      }
    }
  }

  void finish(const JobRecord& job) override {
    std::error_code ignored;
    std::filesystem::remove_all(directory_.job_folder(job.id) / "instances", ignored);
  }

 private:
  [[nodiscard]] InstanceFolder folder_of(const JobRecord& job,
                                         const InstanceRecord& instance) const {
    return InstanceFolder(directory_.job_folder(job.id) / "instances" / instance.name());
  }

  static void start_supervisor(const InstanceFolder& folder, const Assignment& assignment) {
    make_directories(folder.path());
    // The supervisor inherits the lock, so there is no moment at which it runs without it.
    const std::optional<FileLock> lock = FileLock::try_acquire(folder.lock_file());
    if (lock && !path_exists(folder.started_file())) {
      folder.write_assignment(assignment);
      start_process({.arguments = {own_executable, supervise_command, folder.path()},
                     .descriptors = {-1, -1, -1, lock->descriptor()}});
    }
  }

  /// Kills the job's processes after a supervisor was killed or the machine restarted, and returns
  /// the exit to record. Without a supervisor, they can only be found by their variables.
  static Exit kill_orphans(const JobRecord& job) {
    // One scan can miss a process that is just forking, or just starting another program.
    constexpr int scans = 4;
    for (int scan = 0; scan < scans; ++scan) {
      for (const pid_t process : processes_with_variable("MLP_TASK_ID=" + job.id)) {
        kill(process, SIGKILL);
      }
      pause_for(Duration(10));
    }
    return {now(), 128 + SIGKILL, Cause::MachineFailure};
  }

  const StateDirectory& directory_;
  Duration mount_lag_;
};

}  // namespace

std::unique_ptr<Runner> make_executor(const StateDirectory& directory, Duration mount_lag) {
  return std::make_unique<Executor>(directory, mount_lag);
}

}  // namespace ml_task::server
