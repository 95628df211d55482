#include "remote/script_task.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "data/files.hpp"
#include "shell/quoting.hpp"
#include "task/checks.hpp"
#include "util/files.hpp"
#include "util/unicode.hpp"

namespace ml_task::remote {
namespace {

constexpr const char* shell_heading = "# ml_task: a shell, version 1\n";

/// Returns the texts quoted for bash, each after a space.
std::string words(const Strings& texts) {
  std::string line;
  for (const std::string& text : texts) {
    line += ' ' + shell_quote(text);
  }
  return line;
}

/// Returns bash for a path on the node. A relative path is within the uploaded code.
std::string on_node(const std::string& path) {
  if (path.starts_with('/')) {
    return shell_quote(path);
  }
  const std::string root = "\"$ML_TASK_CODE_DIR\"";
  return path.empty() || path == "." ? root : root + '/' + shell_quote(path);
}

std::string interpreter(const RunSettings& settings) {
  const std::string& path = settings.interpreter;
  return path.starts_with("~/") ? "~/" + shell_quote(path.substr(2)) : shell_quote(path);
}

bool launches_torch(const RunSettings& settings) {
  return settings.module == "torch.distributed.run" ||
         settings.module == "torch.distributed.launch";
}

/// Returns the arguments that follow the module's name.
std::string arguments_of(const RunSettings& settings) {
  std::string line;
  if (launches_torch(settings)) {
    const std::int64_t processes = std::max<std::int64_t>(settings.size.gpus.value_or(0), 1);
    line = fmt::format(
        R"sh( --nnodes="$MLP_WORKER_NUM" --node_rank="$MLP_ROLE_INDEX" --nproc_per_node={} \
  --master_addr="$MLP_WORKER_0_HOST" --master_port="$MLP_WORKER_0_PORT")sh",
        processes);
  }
  line += words(settings.module_arguments);  // The user's own options come later, and so win.
  if (!settings.file.empty()) {
    line += ' ' + on_node(settings.file);
  }
  return line + words(settings.arguments);
}

/// Runs the command in the working folder, and then keeps its results. The trap lets bash outlive a
/// cancel for that. The command does not inherit the trap, so it still gets the signal.
std::string in_code(const RunSettings& settings, const std::string& command) {
  return fmt::format(
      "cd {} || exit\nexport PYTHONUNBUFFERED=1\ntrap : TERM\n{}\ncode=$?\n{}exit $code\n",
      on_node(settings.work_dir), command, data::node::keep_results);
}

std::string name_for(const RunSettings& settings) {
  std::string name = settings.file.empty() ? settings.module : Path(settings.file).stem().string();
  name = first_characters(name.empty() ? "shell" : name, 100);
  while (const std::optional<std::string> odd = odd_name_character(name)) {
    name = replace_all(name, *odd, "-");
  }
  return name + format_local(now(), "-%m%d-%H%M%S");
}

}  // namespace

std::string run_command(const RunSettings& settings) {
  const std::string module = settings.module.empty() ? "" : words({"-m", settings.module});
  return in_code(settings, interpreter(settings) + module + arguments_of(settings));
}

std::string debug_command(const RunSettings& settings, Duration grace) {
  const double seconds = std::chrono::duration<double>(grace).count();
  const std::string target = settings.module.empty() ? " file" : words({"module", settings.module});
  return in_code(settings, fmt::format("{} -Xfrozen_modules=off -c {} {}{}{}",
                                       interpreter(settings), shell_quote(data::node::debugger),
                                       seconds, target, arguments_of(settings)));
}

std::optional<Debuggee> parse_debugger_line(std::string_view line) {
  constexpr std::string_view start = "ml_task: debugpy listens on port ";
  constexpr std::string_view middle = " for ";
  if (!line.starts_with(start)) {
    return std::nullopt;
  }
  line.remove_prefix(start.size());
  const std::size_t end = line.find(middle);
  const std::optional<std::int64_t> port = parse_integer(line.substr(0, end));
  if (end == std::string_view::npos || !port) {
    return std::nullopt;
  }
  return Debuggee{static_cast<int>(*port), std::string(line.substr(end + middle.size()))};
}

std::string shell_command(const RunSettings& settings, bool has_code) {
  const std::string keeper =
      fmt::format(R"("$python" -c {} "$MLP_TASK_ID")", shell_quote(data::node::shell_keeper));
  const std::string start = std::string(shell_heading) + data::node::find_python;
  if (has_code) {
    return start + in_code(settings, keeper);
  }
  const std::string folder = settings.work_dir.starts_with('/') ? shell_quote(settings.work_dir)
                                                                : "\"${ML_TASK_OUTPUT_DIR:-.}\"";
  return fmt::format("{}cd {} || exit\n{}\n", start, folder, keeper);
}

bool keeps_shell(const Task& task) {
  return task.entrypoint.starts_with(shell_heading);
}

Task task_for(const RunSettings& settings, std::string command, std::string code_path) {
  const bool is_distributed = settings.nodes > 1 || launches_torch(settings);
  Task task{.name = settings.name.empty() ? name_for(settings) : settings.name,
            .entrypoint = std::move(command),
            .code_path = std::move(code_path),
            .envs = settings.variables,
            .image_url = settings.image,
            .queue_name = settings.queue,
            .framework = is_distributed ? Framework::PyTorchDDP : Framework::Custom,
            .roles = {{"worker", settings.nodes, NamedFlavor{unsized_flavor}}},
            .shared_memory_gib = settings.shared_memory_gib,
            .ephemeral_storage_gib = settings.ephemeral_storage_gib};
  if (settings.time_limit) {
    task.deadline = std::chrono::ceil<Seconds>(*settings.time_limit);
  }
  if (settings.stall_after) {
    task.guard.stall_after = std::chrono::ceil<Seconds>(*settings.stall_after);
  }
  task.guard.continuations = settings.continuations;
  std::ranges::transform(settings.mounts, std::back_inserter(task.storages), parse_mount);
  return task;
}

}  // namespace ml_task::remote
