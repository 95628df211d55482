# shellcheck shell=bash
# shellcheck disable=SC2317 # the guard calls `note_verdict`
# Runs one instance. job.sh starts itself again for each instance, with the role as its argument.
# The instance leaves its exit code in a file.
declare task_dir code is_stopped was_warned stalled_code matched_code

if (($#)); then
  name=$1_${2:-$SLURM_PROCID}
  output_file=$task_dir/logs/$name.log
  write_exit() { echo "$(date +%s%3N) $1 $name" 2>/dev/null >"$task_dir/exits/$name"; }
  # The other instances may fail before this one has ended, and must not be blamed.
  note_verdict() { write_exit "$1"; }
  {
    start_guard "$name"
    run_command run_instance "$name"
    finish_guard
  } >>"$output_file" 2>&1
  [[ -s $task_dir/exits/$name ]] || write_exit "$code"
  ((!was_warned)) || : >>"$task_dir/exits/warned"
  # srun kills the other instances once one fails, so we give them their time to save first.
  if (($# == 1 && (was_warned || is_stopped) && code != stalled_code && code != matched_code)); then
    until ended=("$task_dir/exits/$1"_[0-9]*) && ((${#ended[@]} >= SLURM_NTASKS)); do sleep 0.2; done
  fi
  exit "$code"
fi
