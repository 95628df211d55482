#include "backends/slurm/batch_script.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "backends/slurm/instance_variables.hpp"
#include "backends/slurm/task_folder.hpp"
#include "data/files.hpp"
#include "data/fill.hpp"
#include "sbatch/directives.hpp"
#include "sbatch/values.hpp"
#include "shell/quoting.hpp"

namespace ml_task::slurm {
namespace {

std::string directive(std::string name, std::optional<std::string> value) {
  return value == "" ? "" : sbatch::Directive{std::move(name), std::move(value)}.line();
}

std::string env_exports(const Task& task, bool are_private, const char* indent) {
  std::string lines;
  for (const EnvVar& variable : task.envs) {
    lines += variable.is_private == are_private
                 ? fmt::format("{}export {}={}\n", indent, batch_quote(variable.name),
                               batch_quote(variable.value))
                 : "";
  }
  return lines;
}

class ScriptWriter {
 public:
  ScriptWriter(const Task& task, const Nodes& nodes, const SlurmSite& site)
      : task_(task), nodes_(nodes), site_(site) {}

  [[nodiscard]] std::string for_task(const Launch& launch) const {
    std::string text = "#!/bin/bash\n" + directive("job-name", task_.name) +
                       directive("output", "slurm.log") + directive("open-mode", "append") +
                       directive(retries() > 0 ? "requeue" : "no-requeue", std::nullopt);
    for (const Role& role : task_.roles) {
      text += (&role == task_.roles.data() ? "" : "#SBATCH hetjob\n") + role_directives(role) +
              site_directives();
    }
    const Seconds deadline = task_.deadline.value_or(Seconds());
    const Seconds interval = task_.retry.interval.value_or(Seconds());
    return text + '\n' +
           data::fill(data::job::for_task,
                      {{"COMMAND", batch_quote(task_.command())},
                       {"RUN_INSTANCE", instance_function(launch)},
                       {"BE_AN_INSTANCE", data::job::be_an_instance},
                       {"START_ROLES", start_function()},
                       {"CLAIM", data::job::claim},
                       {"UNPACK_CODE", unpack_code()},
                       {"NODE_LISTS", node_lists()},
                       {"FIND_HOSTS", data::job::find_hosts},
                       {"WRITE_HOSTFILE", write_hostfile(launch)},
                       {"IN_BATCH_SHELL", runs_in_batch_shell() ? "1" : "0"},
                       {"DEADLINE", std::to_string(deadline.count())},
                       {"RETRIES", std::to_string(retries())},
                       {"RETRIES_FAILURES", retries_failures() ? "1" : "0"},
                       {"KEEPS_NODES", task_.retry.reserve_resources ? "1" : "0"},
                       {"INTERVAL", std::to_string(interval.count())},
                       {"SUPERVISE", data::job::supervise}});
  }

  /// The script's own directives come last, and so beat the profile's.
  [[nodiscard]] std::string for_batch_script() const {
    Diagnostics ignored;
    const sbatch::Directives own =
        sbatch::read_directives(make_source("", task_.entrypoint), ignored);
    std::string text = "#!/bin/bash\n" + directive("job-name", task_.name) +
                       directive("partition", task_.queue_id) + site_directives();
    for (const sbatch::Directive& one : own) {
      const bool is_about_sbatch =
          one.name == "wait" || one.name == "test-only" || one.name == "quiet";
      text += is_about_sbatch ? "" : one.line();
    }
    const bool starts_in_code =
        !task_.code_path.empty() && sbatch::last_named(own, "chdir") == nullptr;
    const bool has_secrets = !secrets_file(task_).empty();
    return text + '\n' +
           data::fill(data::job::for_batch_script,
                      {{"CLAIM", data::job::claim},
                       {"FORGET_SECRETS", has_secrets ? data::job::forget_secrets_at_exit : ""},
                       {"UNPACK_CODE", unpack_code()},
                       {"ENTER_CODE", starts_in_code ? "cd \"$task_dir/code\" || exit\n" : ""},
                       {"COMMAND", batch_quote(task_.command())},
                       {"ENVIRONMENT", environment("")},
                       {"RUN_OWN_SCRIPT", data::job::run_own_script}});
  }

 private:
  [[nodiscard]] std::int64_t retries() const {
    return task_.retry.enabled ? task_.retry.max_retries.value_or(1) : 0;
  }
  [[nodiscard]] bool retries_failures() const {
    return task_.retry.policies.empty() || std::ranges::count(task_.retry.policies, "Failed") > 0;
  }
  /// mpirun has to see the whole allocation, which it would not from within a step.
  [[nodiscard]] bool runs_in_batch_shell() const {
    return !runs_command(task_.framework, "worker", 1) && task_.framework != Framework::Ray &&
           site_.container == Container::None;
  }

  [[nodiscard]] std::int64_t tasks_per_node(const Role& role) const {
    const std::int64_t cores = cores_of(role);
    return runs_in_batch_shell()
               ? (role.spec()->gpus > 0 ? std::min(role.spec()->gpus, cores) : cores)
               : 1;
  }
  static std::int64_t cores_of(const Role& role) {
    return static_cast<std::int64_t>(std::ceil(role.spec()->cpu));
  }

  [[nodiscard]] std::string role_directives(const Role& role) const {
    const ResourceSpec& spec = *role.spec();
    return directive("partition", task_.queue_id) +
           directive("nodes", std::to_string(role.replicas)) +
           directive("ntasks-per-node", std::to_string(tasks_per_node(role))) +
           directive("cpus-per-task", std::to_string(cores_of(role) / tasks_per_node(role))) +
           directive("mem", sbatch::format_memory(spec.memory_gib)) +
           directive("gres", spec.gpus > 0
                                 ? fmt::format("{}:{}", nodes_.card_for(spec.family), spec.gpus)
                                 : "") +
           directive("tmp", task_.ephemeral_storage_gib
                                ? sbatch::format_memory(*task_.ephemeral_storage_gib)
                                : "") +
           directive("time",
                     task_.deadline > Seconds() ? sbatch::format_time_limit(*task_.deadline) : "");
  }

  [[nodiscard]] std::string site_directives() const {
    std::string text = directive("account", site_.account) + directive("qos", site_.qos) +
                       directive("comment", site_.comment);
    for (const std::string& option : site_.sbatch_options) {
      text += fmt::format("#SBATCH {}\n", replace_all(trim(option), "\n", " "));
    }
    return text;
  }

  [[nodiscard]] std::string environment(const char* indent) const {
    std::string text = fmt::format(
        "{}export PYTHONUNBUFFERED=1 {}=$task_dir/output{}\n", indent, output_folder_variable,
        task_.code_path.empty() ? "" : fmt::format(" {}=$task_dir/code", code_folder_variable));
    if (!site_.setup.empty()) {
      text += contains(site_.setup, "module")
                  ? fmt::format("{}command -v module >/dev/null || . /etc/profile\n", indent)
                  : "";
      text += fmt::format(
          "{0}eval {1} ||\n{0}  {{ code=$?; echo \"ml_task: the profile's Setup failed\" >&2; exit "
          "$code; }}\n",
          indent, batch_quote(site_.setup));
    }
    return text + env_exports(task_, false, indent) +
           (secrets_file(task_).empty()
                ? ""
                : fmt::format("{}. \"$task_dir/secrets\" || exit\n", indent));
  }

  [[nodiscard]] std::string instance_function(const Launch& launch) const {
    return fmt::format(
        "run_instance() {{\n{}{}  [[ $interface ]] || unset GLOO_SOCKET_IFNAME\n  set --\n{}  cd "
        "\"$task_dir/{}\" && {}\n}}\n",
        data::job::find_interface, export_launch_variables(launch), environment("  "),
        task_.code_path.empty() ? "output" : "code",
        site_.container == Container::Apptainer ? in_apptainer() : in_place());
  }

  /// Under pyxis the whole instance is in the container already.
  [[nodiscard]] std::string in_place() const {
    const bool moves = site_.container == Container::Pyxis && !task_.code_path.empty();
    return (moves ? fmt::format("cd {} && {}=$PWD ", batch_quote(task_.code_folder()),
                                code_folder_variable)
                  : "") +
           "exec bash \"$task_dir/command\"";
  }

  [[nodiscard]] std::string mounts() const {
    std::string word = "\"$task_dir:$task_dir\"";
    word +=
        task_.code_path.empty() ? "" : ",\"$task_dir/code\":" + batch_quote(task_.code_folder());
    for (const Storage& storage : task_.storages) {
      word += ',' + batch_quote(fmt::format(
                        "{}:{}{}",
                        find_variable(site_.paths, storage.mount_path).value_or(storage.mount_path),
                        storage.mount_path, storage.read_only ? ":ro" : ""));
    }
    return word;
  }

  [[nodiscard]] std::string in_apptainer() const {
    const std::string& image = task_.image();
    const auto gpu_role =
        std::ranges::find_if(task_.roles, [](const Role& role) { return role.spec()->gpus > 0; });
    const char* const cards =
        gpu_role == task_.roles.end()
            ? ""
            : (nodes_.card_for(gpu_role->spec()->family).starts_with("dcu") ? " --rocm" : " --nv");
    return fmt::format(
        "exec \"$(command -v apptainer || echo singularity)\" exec{} \\\n    --bind {}{} {} bash "
        "\"$task_dir/command\"",
        cards, mounts(),
        task_.code_path.empty() ? "" : " --pwd " + batch_quote(task_.code_folder()),
        batch_quote(image.starts_with('/') || contains(image, "://") ? image
                                                                     : "docker://" + image));
  }

  [[nodiscard]] std::string pyxis_options() const {
    std::string image = task_.image();
    const std::size_t slash = image.find('/');
    if (slash != std::string::npos && image.find_first_of(".:") < slash) {
      image[slash] = '#';  // after a registry
    }
    return site_.container == Container::Pyxis
               ? fmt::format(" \\\n    --container-image={} --container-mounts={}",
                             batch_quote(image), mounts())
               : "";
  }

  [[nodiscard]] std::string start_function() const {
    std::string text = "start_roles() {\n";
    for (std::size_t i = 0; i < task_.roles.size(); ++i) {
      const Role& role = task_.roles[i];
      if (!runs_command(task_.framework, role.name, 0)) {
        continue;
      }
      const std::int64_t count = runs_command(task_.framework, role.name, 1) ? role.replicas : 1;
      const std::string launcher =
          runs_in_batch_shell()
              ? ""
              : fmt::format(
                    "srun{} --nodes={} --ntasks={} --cpus-per-task={} --kill-on-bad-exit=1 "
                    "--export=ALL{} \\\n    ",
                    task_.roles.size() > 1 ? fmt::format(" --het-group={}", i) : "", count, count,
                    cores_of(role), pyxis_options());
      text +=
          fmt::format("  {}bash \"$task_dir/job.sh\" {}{} || kill -USR1 $$ &\n{}", launcher,
                      batch_quote(role.name), runs_in_batch_shell() ? " 0" : "",
                      decides_success(task_.framework, role.name, 0) ? "  deciding+=($!)\n" : "");
    }
    return text + "}\n";
  }

  [[nodiscard]] std::string node_lists() const {
    Strings words;
    for (std::size_t i = 0; i < task_.roles.size(); ++i) {
      words.push_back(task_.roles.size() == 1
                          ? "\"$SLURM_JOB_NODELIST\""
                          : fmt::format("\"$SLURM_JOB_NODELIST_HET_GROUP_{}\"", i));
    }
    return join(words, " ");
  }

  [[nodiscard]] std::string write_hostfile(const Launch& launch) const {
    return runs_command(task_.framework, "worker", 1)
               ? ""
               : fmt::format("read -ra host <<<\"$ml_task_hosts\"\nprintf %s {} >hostfile\n",
                             expand(mpi_hostfile(launch)));
  }

  [[nodiscard]] std::string unpack_code() const {
    const std::optional<std::string> hash = code_hash_at(task_.code_path);
    return hash ? data::fill(data::job::unpack_code, {{"ARCHIVE", archive_path(*hash)}}) : "";
  }

  const Task& task_;
  const Nodes& nodes_;
  const SlurmSite& site_;
};

}  // namespace

std::string batch_script(const Task& task, const Nodes& nodes, const SlurmSite& site,
                         const SubmitKey& key) {
  const ScriptWriter writer(task, nodes, site);
  return is_batch_script(task) ? writer.for_batch_script() : writer.for_task(launch_of(task, key));
}

std::string secrets_file(const Task& task) {
  return env_exports(task, true, "");
}

}  // namespace ml_task::slurm
