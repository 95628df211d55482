# shellcheck shell=bash
# Runs one instance. job.sh starts itself again for each instance, with the role as its argument.
# The instance leaves its exit code in a file.
declare task_dir code is_stopped was_warned warning_signal

if (($#)); then
  name=$1_${2:-$SLURM_PROCID}
  log=$task_dir/logs/$name.log
  run_command "$log" run_instance "$name"
  echo "$(date +%s%3N) $code $name" 2>/dev/null >"$task_dir/exits/$name"
  if ((was_warned && code == 0)); then
    echo "ml_task: the command exited after $warning_signal warned it of the time limit, so it does not count as finished" >>"$log"
    code=124
  fi
  # srun kills the other instances once one fails, so we give them their time to save first.
  if (($# == 1 && (was_warned || is_stopped))); then
    until ended=("$task_dir/exits/$1"_[0-9]*) && ((${#ended[@]} >= SLURM_NTASKS)); do sleep 0.2; done
  fi
  exit "$code"
fi
