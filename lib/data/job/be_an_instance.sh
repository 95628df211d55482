# shellcheck shell=bash
# Runs one instance. job.sh starts itself again for each instance, with the role as its argument.
# The instance leaves its exit code in a file.
declare task_dir

if (($#)); then
  name=$1_${2:-$SLURM_PROCID}
  trap : TERM
  (run_instance "$name") >>"$task_dir/logs/$name.log" 2>&1
  code=$?
  echo "$(date +%s%3N) $code $name" >"$task_dir/exits/$name"
  exit $code
fi
