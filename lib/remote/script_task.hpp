#pragma once

#include "remote/run_settings.hpp"

// Makes an ordinary task from a run's settings. The commands are bash, and expect ML_TASK_CODE_DIR
// to be set if there is code.

namespace ml_task::remote {

std::string run_command(const RunSettings& settings);

/// Returns a command under which the script waits for a debugger, and is stopped once none has been
/// attached for `grace`.
std::string debug_command(const RunSettings& settings, Duration grace);

/// What a script under debug_command() says when it is ready.
struct Debuggee {
  int port = 0;
  std::string code_folder;
};
std::optional<Debuggee> parse_debugger_line(std::string_view line);

std::string shell_command(const RunSettings& settings, bool has_code);
/// Returns whether the task's command is a shell_command().
bool keeps_shell(const Task& task);

/// Returns a task whose one role is still to be sized. `code_path` is empty for no code.
Task task_for(const RunSettings& settings, std::string command, std::string code_path);

}  // namespace ml_task::remote
