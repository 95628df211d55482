# shellcheck shell=bash
# Saves the runner and the task's command in files, and hands over to the runner. If that fails,
# the command runs by itself. Any POSIX shell can run what follows this header.
declare ml_task_command

ml_task_folder=$(mktemp -d) && printf '%s\n' "$ml_task_command" >"$ml_task_folder/command" &&
  cat >"$ml_task_folder/runner" <<'END_OF_RUNNER' && command -v bash >/dev/null && exec bash "$ml_task_folder/runner"
@IN_CONTAINER@
END_OF_RUNNER
echo "ml_task: the guard is off, because it needs bash and a temporary folder"
eval "$ml_task_command"
