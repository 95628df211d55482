#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "server/api/api_error.hpp"
#include "server/runner/instance_folder.hpp"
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
/// Keeps one poll short. It must be above the supervisor's longest line.
constexpr std::size_t max_bytes_at_once = std::size_t{2} << 20U;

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

/// Whether it reached the end of the file.
bool read_new_lines(const Path& log, const JobRecord& job, InstanceRecord& instance,
                    std::vector<LogRow>& rows) {
  if (!path_exists(log)) {
    return true;
  }
  const Descriptor file = open_file(log, O_RDONLY);
  lseek(file.get(), instance.log_position, SEEK_SET);
  const std::string bytes = read_up_to(file.get(), max_bytes_at_once, log.native());
  std::string_view rest = bytes;
  for (std::size_t end = 0; (end = rest.find('\n')) != std::string_view::npos;
       rest.remove_prefix(end + 1)) {
    const std::string_view record = rest.substr(0, end);
    const std::size_t space = record.find(' ');
    rows.push_back({job.id, instance.role, instance.index,
                    from_unix_ms(parse_integer(record.substr(0, space)).value_or(0)),
                    std::string(record.substr(space + 1))});
  }
  instance.log_position += std::ssize(bytes) - std::ssize(rest);
  return bytes.size() < max_bytes_at_once;
}

class Executor final : public Runner {
 public:
  explicit Executor(const StateDirectory& directory) : directory_(directory) {}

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
    std::vector<Listener> taken;  // all held at once, so that no two are the same
    for (InstanceRecord& instance : job.instances) {
      instance.port = taken.emplace_back(listen_on_loopback(0)).port;
    }
  }

  bool start(const JobRecord& job) override {
    const Path job_folder = directory_.job_folder(job.id);
    const Workplace workplace(*job.spec, job_folder, directory_.storage_folder(),
                              directory_.output_folder(job.initial_id));
    const Launch launch = launch_of(job, workplace.seen_job_folder());
    // A server that starts again must not replace a script that a shell is reading.
    if (!path_exists(job_folder / "command.sh")) {
      make_directories(job_folder);
      replace_file(job_folder / "hostfile", mpi_hostfile(launch));
      replace_file(job_folder / "command.sh", job.spec->command + '\n');
    }
    for (const InstanceRecord& instance : job.instances) {
      if (runs_command(launch.framework, instance.role, instance.index)) {
        const LaunchRole& role = *std::ranges::find(launch.roles, instance.role, &LaunchRole::name);
        Assignment assignment = workplace.assignment_for(instance);
        assignment.usage_file = directory_.usage_file(job.id, instance.name());
        // merge() keeps what is there already, so the earlier of these win.
        assignment.program.environment.merge(Variables(job.spec->variables));
        assignment.program.environment.merge(launch_variables(launch, role, instance.index));
        assignment.program.environment.merge(host_environment(*job.spec));
        assignment.program.environment.emplace("PYTHONUNBUFFERED", "1");
        start_supervisor(folder_of(job, instance), assignment);
      }
    }
    return true;
  }

  void poll(const JobRecord& job, InstanceRecord& instance, std::vector<LogRow>& rows) override {
    const InstanceFolder folder = folder_of(job, instance);
    if (!path_exists(folder.lock_file())) {
      // It stands by for another instance, or the job was stopped before it could start.
      if (job.verdict) {
        instance.exit = {now(), 0, Cause::Stopped};
      } else if (runs_command(job.spec->framework, instance.role, instance.index)) {
        instance.exit = clear_up_after_lost_supervisor(job);
      }
      return;
    }
    const bool is_supervised = FileLock::is_held(folder.lock_file());
    if (is_supervised && job.verdict) {
      open_file(folder.stop_file(), O_WRONLY | O_CREAT);
    }
    if (read_new_lines(folder.log_file(), job, instance, rows) && !is_supervised) {
      const std::optional<Exit> exit = folder.read_exit();
      instance.exit = exit ? *exit : clear_up_after_lost_supervisor(job);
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

  /// The supervisor was killed, or the machine restarted. Its processes can only be recognised by
  /// their variables now.
  static Exit clear_up_after_lost_supervisor(const JobRecord& job) {
    // One look can miss a process that is just forking, or just starting another program.
    constexpr int looks = 4;
    for (int look = 0; look < looks; ++look) {
      for (const pid_t process : processes_with_variable("MLP_TASK_ID=" + job.id)) {
        kill(process, SIGKILL);
      }
      pause_for(Duration(10));
    }
    return {now(), 128 + SIGKILL, Cause::MachineFailure};
  }

  const StateDirectory& directory_;
};

}  // namespace

std::unique_ptr<Runner> make_executor(const StateDirectory& directory) {
  return std::make_unique<Executor>(directory);
}

}  // namespace ml_task::server
