#include "sbatch/import.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "data/files.hpp"
#include "data/fill.hpp"
#include "sbatch/request.hpp"
#include "shell/quoting.hpp"
#include "shell/shell_text.hpp"
#include "task/checks.hpp"
#include "task/pitfalls.hpp"
#include "util/files.hpp"

namespace ml_task::sbatch {
namespace {

void warn(const char* code, const Span& span, std::string message, std::string help,
          Diagnostics& diagnostics) {
  diagnostics.add({.severity = Severity::Warning,
                   .code = code,
                   .message = std::move(message),
                   .span = span,
                   .help = std::move(help)});
}

std::string value_of(const Directives& directives, std::string_view name) {
  const Directive* const directive = last_named(directives, name);
  return directive == nullptr ? "" : directive->value.value_or("");
}

/// What both kinds of task share.
Task bare_task(const SourcePtr& script, const Directives& directives,
               const std::vector<Request>& requests, Diagnostics& diagnostics) {
  const std::string partitions = value_of(directives, "partition");
  Task task{.name = value_of(directives, "job-name"),
            .description = value_of(directives, "comment"),
            .queue_name = partitions.substr(0, partitions.find(',')),
            .deadline = read_deadline(directives, diagnostics)};
  task.name = task.name.empty() ? Path(script->name).stem().string() : task.name;
  while (const std::optional<std::string> odd = odd_name_character(task.name)) {
    task.name = replace_all(task.name, *odd, "_");
  }
  if (task.queue_name.starts_with("q-")) {
    task.queue_id = std::exchange(task.queue_name, "");
  }
  for (const Request& request : requests) {
    task.roles.push_back(
        {.name = task.roles.empty() ? "worker" : fmt::format("part{}", task.roles.size()),
         .replicas = request.nodes,
         .resources = request.node});
  }
  return task;
}

std::string slurm_variables(const Request& request) {
  return fmt::format(
      "export SLURM_JOB_ID=$MLP_TASK_ID SLURM_JOBID=$MLP_TASK_ID SLURM_JOB_NAME=$MLP_TASK_NAME "
      "SLURM_SUBMIT_DIR=$PWD\n"
      "export SLURM_NNODES=$MLP_WORKER_NUM SLURM_JOB_NUM_NODES=$MLP_WORKER_NUM "
      "SLURM_NODEID=$MLP_ROLE_INDEX\n"
      "export SLURM_JOB_NODELIST=$MLP_WORKER_ALL_HOSTS SLURM_NODELIST=$MLP_WORKER_ALL_HOSTS "
      "SLURMD_NODENAME=$MLP_HOST\n"
      "export SLURM_NTASKS={0} SLURM_NPROCS={0} SLURM_NTASKS_PER_NODE={1} SLURM_CPUS_PER_TASK={2} "
      "SLURM_PROCID=0 SLURM_LOCALID=0\n"
      "export SLURM_CPUS_ON_NODE=${{MLP_WORKER_CPU%.*}} SLURM_MEM_PER_NODE=${{MLP_WORKER_MEM%.*}} "
      "SLURM_GPUS_ON_NODE=$MLP_WORKER_GPU\n",
      request.tasks, request.tasks_per_node(), request.cpus_per_task);
}

std::string entrypoint_for(const std::string& script, const Request& request, bool is_on_many_nodes,
                           Diagnostics& diagnostics) {
  const std::string first_line = script.substr(0, script.find('\n'));
  const std::string body = script.substr(end_of_directives(script));
  const bool uses_srun = contains(body, "srun");
  const bool needs_stand_ins = uses_srun || contains(body, "scontrol");
  const bool is_plain_shell = first_line.ends_with("bash") || first_line.ends_with("/sh");
  std::string command = slurm_variables(request);
  if (is_on_many_nodes) {
    warn("several-nodes", {},
         uses_srun ? "every node runs the script, and `srun` starts that node's tasks; commands "
                     "outside `srun` run once on each node"
                   : "the script has no `srun`, so only the first node runs it",
         uses_srun ? "guard any that must run once with `[ $SLURM_NODEID = 0 ]`"
                   : "for `mpirun`, set `Framework: MPI`",
         diagnostics);
    command += uses_srun ? "" : "[ \"$MLP_ROLE$MLP_ROLE_INDEX\" = WORKER0 ] || exit 0\n";
  }
  if (needs_stand_ins || !is_plain_shell) {
    command += "ml_task_bin=$(mktemp -d)\n";
  }
  if (needs_stand_ins) {
    command += data::fill(data::sbatch::install_stand_ins, {{"SRUN", data::sbatch::srun}});
  }
  if (is_plain_shell) {
    return command + '\n' + body;
  }
  std::string end = "END_OF_SCRIPT";
  while (contains(body, end)) {
    end += '_';
  }
  return fmt::format(
      "{0}cat >\"$ml_task_bin/script\" <<'{1}'\n{2}\n{3}\n{1}\nchmod +x \"$ml_task_bin/script\" && "
      "\"$ml_task_bin/script\"\n",
      command, end, first_line, trim(body));
}

void read_exports(const Directive& directive, Task& task, Diagnostics& diagnostics) {
  for (const std::string& item : split(directive.value.value_or(""), ',')) {
    if (const std::size_t equals = item.find('='); equals != std::string::npos) {
      task.envs.push_back({item.substr(0, equals), item.substr(equals + 1)});
    } else if (item != "ALL" && item != "NONE") {
      warn("not-imported", directive.span,
           fmt::format("`{}` of `--export` has no value{}", item,
                       is_identifier(item) ? "" : "; Slurm ends a value at each comma"),
           "give variables with `--env NAME=VALUE`", diagnostics);
    }
  }
}

std::string advice_on(const Directive& directive) {
  if (directive.name == "array") {
    return "run it as a sweep, with `--param SLURM_ARRAY_TASK_ID=1..N`";
  }
  if (directive.name == "output" || directive.name == "error") {
    return "`ml_task logs` has both streams";
  }
  return "for Slurm, put it in the profile: `Account`, `Qos` or `SbatchOptions`";
}

}  // namespace

SourcePtr mend_script(const SourcePtr& source, Diagnostics& diagnostics) {
  std::string text = replace_all(source->text, "\r\n", "\n");
  if (contains(text, std::string(1, '\0')) || trim(text).empty()) {
    diagnostics.add(
        {.code = "not-a-script", .message = "this is not a batch script", .span = {source}});
  }
  if (text != source->text) {
    warn("line-ends", {source}, "Slurm refuses Windows line ends, so they are changed",
         "save the script with LF line ends", diagnostics);
  }
  if (!text.starts_with("#!")) {
    const std::size_t found = text.find("\n#!");
    const std::size_t end =
        found < end_of_directives(text) ? text.find('\n', found + 1) : std::string::npos;
    warn("no-interpreter", {source},
         "Slurm refuses a script whose first line is not `#!`, so that line is put first",
         "start the script with `#!/bin/bash`", diagnostics);
    text = end == std::string::npos
               ? "#!/bin/bash\n" + text
               : text.substr(found + 1, end - found) + text.substr(0, found) + text.substr(end);
  }
  return make_source(source->name, std::move(text));
}

Task portable_task(const SourcePtr& script, const Directives& directives,
                   Diagnostics& diagnostics) {
  const std::vector<Request> requests = read_requests(directives, diagnostics);
  Task task = bare_task(script, directives, requests, diagnostics);
  const std::string image = value_of(directives, "container-image");
  task.image_url = replace_all(image, "#", "/");
  task.entrypoint = entrypoint_for(script->text, requests.front(),
                                   requests.size() > 1 || requests.front().nodes > 1, diagnostics);
  if (const std::string folder = value_of(directives, "chdir"); !folder.empty()) {
    task.entrypoint.insert(0, fmt::format("cd {} || exit\n", shell_quote(folder)));
  }
  if (!std::ranges::all_of(requests, &Request::has_memory)) {
    warn("memory-guessed", {},
         "the script gives no amount of memory, so the task gets 1 GiB for each core",
         "add `#SBATCH --mem`", diagnostics);
  }
  const Strings carried{"job-name", "comment",    "container-image",
                        "chdir",    "no-requeue", "parsable"};
  for (const Directive& directive : directives) {
    if (directive.name == "export") {
      read_exports(directive, task, diagnostics);
    } else if (directive.name == "requeue") {
      task.retry = {.enabled = true,
                    .max_retries = 3,
                    .interval = Seconds(120),
                    .policies = {"InstanceReclaimed", "MachineFailure"}};
    } else if (directive.name == "partition") {
      if (directive.value != task.queue_name + task.queue_id) {
        warn("not-imported", directive.span,
             fmt::format("a task has one queue, which is `{}`", task.queue_name + task.queue_id),
             "", diagnostics);
      }
    } else if (!is_about_resources(directive) && std::ranges::count(carried, directive.name) == 0) {
      warn("not-imported", directive.span,
           fmt::format("a task has no place for `--{}`, so it is left out", directive.name),
           advice_on(directive), diagnostics);
    }
  }
  return task;
}

Task native_task(const SourcePtr& script, const Directives& directives, Diagnostics& diagnostics) {
  std::vector<Request> requests = read_requests(directives, diagnostics);
  const bool has_choices = requests.size() > 1 || contains(value_of(directives, "partition"), ",");
  requests.resize(1);
  if (Request& request = requests.front(); has_choices || !request.has_node_count) {
    request.nodes = 1;
    request.node = {.cpu = 1, .memory_gib = 1};
  }
  Task task = bare_task(script, directives, requests, diagnostics);
  task.framework = Framework::Slurm;
  task.entrypoint = script->text;
  task.description.clear();
  return task;
}

std::vector<EnvVar> variables_read_by(std::string_view script, const Variables& environment) {
  const std::set<std::string> about_the_machine{
      "HOME",    "USER",  "LOGNAME",   "PWD",         "OLDPWD",
      "SHELL",   "SHLVL", "HOSTNAME",  "TMPDIR",      "TERM",
      "DISPLAY", "_",     "CUDA_HOME", "VIRTUAL_ENV", "CUDA_VISIBLE_DEVICES",
      "SCRATCH"};
  std::vector<EnvVar> variables;
  for (const auto& [name, value] : environment) {
    const bool is_search_path =
        name.ends_with("LIBRARY_PATH") || (name.ends_with("PATH") && !contains(name, "_"));
    const bool is_tools =
        std::ranges::any_of(std::to_array({"SLURM", "MLP_", "ML_TASK_", "CONDA_", "XDG_", "SSH_"}),
                            [&](const char* start) { return name.starts_with(start); });
    if (!is_search_path && !is_tools && !about_the_machine.contains(name) && is_identifier(name) &&
        mentions_variable(script, name)) {
      variables.push_back({name, value, looks_secret({name, value})});
    }
  }
  return variables;
}

}  // namespace ml_task::sbatch
