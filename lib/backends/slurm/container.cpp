#include "backends/slurm/container.hpp"

#include <fmt/core.h>

#include "shell/quoting.hpp"
#include "task/launch_variables.hpp"

namespace ml_task::slurm {
namespace {

/// Returns the container's mounts as one shell word. Apptainer and pyxis take the same form.
std::string container_mounts(const Task& task, const SlurmSite& site) {
  std::string word = "\"$task_dir:$task_dir\"";
  if (task.resumes) {
    word += R"(,"$output_dir:$output_dir")";
  }
  if (!task.code_path.empty()) {
    word += ",\"$task_dir/code\":" + batch_quote(task.code_folder());
  }
  for (const Storage& storage : task.storages) {
    const std::string source =
        find_variable(site.paths, storage.mount_path).value_or(storage.mount_path);
    const char* const mode = storage.read_only ? ":ro" : "";
    word += ',' + batch_quote(fmt::format("{}:{}{}", source, storage.mount_path, mode));
  }
  return word;
}

const char* apptainer_gpu_option(const Task& task, const Nodes& nodes) {
  for (const Role& role : task.roles) {
    if (role.spec()->gpus > 0) {
      return nodes.card_for(role.spec()->family).starts_with("dcu") ? " --rocm" : " --nv";
    }
  }
  return "";
}

std::string apptainer_image(const std::string& image) {
  const bool is_file_or_url = image.starts_with('/') || contains(image, "://");
  return is_file_or_url ? image : "docker://" + image;
}

/// pyxis wants a `#` between the registry and the rest of the name.
std::string pyxis_image(std::string image) {
  const std::size_t slash = image.find('/');
  const bool has_registry = slash != std::string::npos && image.find_first_of(".:") < slash;
  if (has_registry) {
    image[slash] = '#';
  }
  return image;
}

std::string exec_in_apptainer(const Task& task, const Nodes& nodes, const SlurmSite& site) {
  const std::string folder_option =
      task.code_path.empty() ? "" : " --pwd " + batch_quote(task.code_folder());
  return fmt::format(
      "exec \"$(command -v apptainer || echo singularity)\" exec{} \\\n    --bind {}{} {} bash "
      "\"$task_dir/command\"",
      apptainer_gpu_option(task, nodes), container_mounts(task, site), folder_option,
      batch_quote(apptainer_image(task.image())));
}

}  // namespace

std::string exec_command(const Task& task, const Nodes& nodes, const SlurmSite& site) {
  if (site.container == Container::Apptainer) {
    return exec_in_apptainer(task, nodes, site);
  }
  std::string command;
  // Under pyxis the whole instance is in the container already, and only has to go to its code.
  if (site.container == Container::Pyxis && !task.code_path.empty()) {
    command =
        fmt::format("cd {} && {}=$PWD ", batch_quote(task.code_folder()), code_folder_variable);
  }
  return command + "exec bash \"$task_dir/command\"";
}

std::string pyxis_options(const Task& task, const SlurmSite& site) {
  if (site.container != Container::Pyxis) {
    return "";
  }
  return fmt::format(" \\\n    --container-image={} --container-mounts={}",
                     batch_quote(pyxis_image(task.image())), container_mounts(task, site));
}

}  // namespace ml_task::slurm
