# shellcheck shell=bash
# Each instance is job.sh again, started with its role. It leaves a file with its exit code.
declare task_dir

if (($#)); then
  name=$1_${2:-$SLURM_PROCID}
  trap : TERM
  (run_instance "$name") >>"$task_dir/logs/$name.log" 2>&1
  code=$?
  echo "$(date +%s%3N) $code $name" >"$task_dir/exits/$name"
  exit $code
fi
