#include "cli/commands/commands.hpp"

namespace ml_task::cli {

const std::vector<CommandGroup>& command_groups() {
  static const std::vector<CommandGroup> groups{
      {"Files", {validate_command(), schema_command()}},
      {"Tasks",
       {submit_command(), get_command(), list_command(), instance_list_command(), logs_command(),
        cancel_command(), export_command()}},
      {"Set-up",
       {configure_command(), version_command(), mock_serve_command(), mock_status_command(),
        mock_stop_command(), supervise_command()}},
  };
  return groups;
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
