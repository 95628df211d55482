#include "backends/volc/code_location.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "shell/quoting.hpp"
#include "task/launch_variables.hpp"
#include "util/files.hpp"

namespace ml_task::volc {
namespace {

constexpr std::string_view scheme = "tos://";
constexpr std::string_view key_start = "ml_task/code/v1/";
constexpr const char* archive_name = "code.tar.gz";
constexpr const char* mount_path = "/ml_task_code";
constexpr Seconds max_mount_wait{300};
constexpr std::string_view end_of_step = "# ml_task: the Entrypoint follows\n";

std::string unpack_command(const std::string& archive, const std::string& folder) {
  // A mount's files may appear some time after the task has started.
  return fmt::format(
      "ml_task_wait=0; until [ -e {0} ] || [ $((ml_task_wait += 1)) -gt {2} ]; do sleep 1; done\n"
      "mkdir -p {1} && tar -xzpof {0} -C {1}",
      archive, folder, max_mount_wait.count());
}

/// Returns the lines that go before the task's command. Under MPI only the first worker runs the
/// command, so it unpacks for the others too, over the ssh that mpirun would use.
std::string unpack_step(const Task& task, const std::string& archive) {
  std::string step = unpack_command(fmt::format("\"${}\"", code_archive_variable),
                                    fmt::format("\"${}\"", code_folder_variable)) +
                     " || exit\n";
  if (task.framework == Framework::MPI || task.framework == Framework::Horovod) {
    step += fmt::format(
        "for ml_task_host in $(echo \"$MLP_WORKER_ALL_HOSTS\" | tr , ' '); do\n"
        "  [ \"$ml_task_host\" = \"$MLP_HOST\" ] || ssh -n \"$ml_task_host\" {} || exit\n"
        "done\n",
        shell_quote(unpack_command(archive, shell_quote(task.code_folder()))));
  }
  return step.append(end_of_step);
}

}  // namespace

std::optional<CodeLocation> CodeLocation::parse(const std::string& url) {
  const Strings parts = split(url, '/');
  if (parts.size() < 4) {
    return std::nullopt;
  }
  CodeLocation location{.bucket = parts[2], .hash = parts[parts.size() - 2]};
  if (!is_bucket_name(location.bucket) || location.url() != url) {
    return std::nullopt;
  }
  return location;
}

std::string CodeLocation::url() const {
  return fmt::format("{}{}/{}", scheme, bucket, key());
}

std::string CodeLocation::key() const {
  return fmt::format("{}{}/{}", key_start, hash, archive_name);
}

bool is_bucket_name(std::string_view name) {
  return !name.empty() &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string_view::npos;
}

Task with_unpack_step(Task task) {
  const std::optional<CodeLocation> location = CodeLocation::parse(task.code_path);
  if (!location) {
    return task;
  }
  const std::string archive = fmt::format("{}/{}", mount_path, archive_name);
  task.entrypoint.insert(0, unpack_step(task, archive));
  task.envs.push_back({code_archive_variable, archive});
  task.envs.push_back({code_folder_variable, task.code_folder()});
  task.storages.push_back({.type = StorageType::TosFuse,
                           .mount_path = mount_path,
                           .read_only = true,
                           .bucket = location->bucket,
                           .prefix = fmt::format("{}{}/", key_start, location->hash)});
  task.code_path.clear();
  task.code_mount_path.clear();
  return task;
}

Task without_unpack_step(Task task) {
  const std::size_t step_end = task.entrypoint.find(end_of_step);
  const auto mount = std::ranges::find(task.storages, mount_path, &Storage::mount_path);
  const auto folder = std::ranges::find(task.envs, code_folder_variable, &EnvVar::name);
  if (step_end == std::string::npos || mount == task.storages.end() || folder == task.envs.end()) {
    return task;
  }
  // The platform may add or drop a prefix's outer slashes.
  const std::string hash = (Path(mount->prefix) / "").parent_path().filename();
  task.code_path = CodeLocation{mount->bucket, hash}.url();
  task.code_mount_path = folder->value;
  task.entrypoint.erase(0, step_end + end_of_step.size());
  task.storages.erase(mount);
  std::erase_if(task.envs, [](const EnvVar& variable) {
    return variable.name == code_folder_variable || variable.name == code_archive_variable;
  });
  return task;
}

}  // namespace ml_task::volc
