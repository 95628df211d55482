#include "cli/app/commands.hpp"

#include <algorithm>
#include <array>

namespace ml_task::cli {

namespace {

using MakeGroup = CommandGroup (*)();

// clang-format off
constexpr auto group_makers = std::to_array<MakeGroup>({
    [] { return CommandGroup{"Files", {validate_command(), convert_command(), template_command(), schema_command()}}; },
    [] { return CommandGroup{"Tasks", {
        submit_command(), get_command(), list_command(), instance_list_command(), logs_command(),
        wait_command(), why_command(), cancel_command(), export_command(), rerun_command(),
        delete_command(), upload_command(), fetch_command(), top_command(), usage_command()}}; },
    [] { return CommandGroup{"Queues", {
        queue_list_command(), queue_show_command(), queue_options_command(), queue_audit_command(), flavors_command()}}; },
    [] { return CommandGroup{"Sweeps", {
        sweep_run_command(), sweep_status_command(), sweep_results_command(), sweep_cancel_command(), sweep_list_command()}}; },
    [] { return CommandGroup{"Scripts", {run_command(), debug_command(), shell_command(), forward_command()}}; },
    [] { return CommandGroup{"Coming from Slurm", {sbatch_command(), import_command()}}; },
    [] { return CommandGroup{"Other workloads", workload_commands()}; },
    [] { return CommandGroup{"Set-up", {
        configure_command(), doctor_command(), completion_command(), complete_command(), version_command(),
        mock_serve_command(), mock_status_command(), mock_stop_command(), supervise_command(), manual_command()}}; },
});
// clang-format on

/// At least the first `count` groups, which never move. Making them all would be a third of what it
/// costs to validate a file.
const std::vector<CommandGroup>& first_groups(std::size_t count) {
  static std::vector<CommandGroup> groups;
  groups.reserve(group_makers.size());
  while (groups.size() < count) {
    groups.push_back(group_makers.at(groups.size())());
  }
  return groups;
}

}  // namespace

const std::vector<CommandGroup>& command_groups() {
  return first_groups(group_makers.size());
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
  for (std::size_t i = 0; i < group_makers.size(); ++i) {
    const CommandGroup& group = first_groups(i + 1)[i];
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
