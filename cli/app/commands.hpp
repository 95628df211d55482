#pragma once

#include "cli/app/arguments.hpp"
#include "cli/app/command.hpp"
#include "cli/app/context.hpp"

// Each is defined in the file of its name, or of its family.

namespace ml_task::cli {

Command validate_command();
Command convert_command();
Command template_command();
Command schema_command();

Command submit_command();
Command get_command();
Command list_command();
Command instance_list_command();
Command logs_command();
Command wait_command();
Command why_command();
Command cancel_command();
Command export_command();
Command rerun_command();
Command delete_command();
Command upload_command();
Command fetch_command();
Command top_command();
Command usage_command();

Command run_command();
Command debug_command();
Command shell_command();
Command forward_command();

Command sbatch_command();
Command import_command();

Command queue_list_command();
Command queue_show_command();
Command queue_options_command();
Command queue_audit_command();
Command flavors_command();

Command sweep_run_command();
Command sweep_status_command();
Command sweep_results_command();
Command sweep_cancel_command();
Command sweep_list_command();

std::vector<Command> workload_commands();

Command configure_command();
Command doctor_command();
Command completion_command();
Command complete_command();
Command version_command();
Command mock_serve_command();
Command mock_status_command();
Command mock_stop_command();
Command supervise_command();
Command manual_command();

}  // namespace ml_task::cli
