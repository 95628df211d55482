#include "cli/commands/commands.hpp"

#include <algorithm>

namespace ml_task::cli {

const std::vector<CommandGroup>& command_groups() {
  static const std::vector<CommandGroup> groups{
      {"Files", {validate_command(), convert_command(), template_command(), schema_command()}},
      {"Tasks",
       {submit_command(), get_command(), list_command(), instance_list_command(), logs_command(),
        wait_command(), why_command(), cancel_command(), export_command(), rerun_command(),
        delete_command(), upload_command(), fetch_command(), top_command(), usage_command()}},
      {"Queues",
       {queue_list_command(), queue_show_command(), queue_options_command(), queue_audit_command(),
        flavors_command()}},
      {"Sweeps",
       {sweep_run_command(), sweep_status_command(), sweep_results_command(),
        sweep_cancel_command(), sweep_list_command()}},
      {"Scripts", {run_command(), debug_command(), shell_command(), forward_command()}},
      {"Coming from Slurm", {sbatch_command(), import_command()}},
      {"Other workloads", workload_commands()},
      {"Set-up",
       {configure_command(), doctor_command(), completion_command(), complete_command(),
        version_command(), mock_serve_command(), mock_status_command(), mock_stop_command(),
        supervise_command(), manual_command()}},
  };
  return groups;
}

std::vector<const Command*> visible_commands() {
  std::vector<const Command*> commands;
  for (const CommandGroup& group : command_groups()) {
    for (const Command& command : group.commands) {
      if (!command.summary.empty()) {
        commands.push_back(&command);
      }
    }
  }
  return commands;
}

const Command* find_command(const std::string& name) {
  for (const CommandGroup& group : command_groups()) {
    if (const auto found = std::ranges::find(group.commands, name, &Command::name);
        found != group.commands.end()) {
      return &*found;
    }
  }
  return nullptr;
}

const Options& global_options() {
  static const Options options{
      {{"profile", "p"}, "NAME", "Where tasks go; `local` is this machine"},
      {{"output", "o", "output-format"}, "FORMAT", "`text` or `json`"},
      {{"log-level"},
       "LEVEL",
       "What to print besides results: `error`, `warning`, `info` or `debug`"},
      {{"help", "h"}, "", "Show this help"},
  };
  return options;
}

}  // namespace ml_task::cli
