# shellcheck shell=bash
# Deletes a batch script's secrets once it has ended by itself, and so has every other element of
# its array. If Slurm ended it, that may be to requeue it, and it would need them again.
declare job task_dir

forget_secrets() {
  local element=$job${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}
  [[ $(SQUEUE_STATES=all "$squeue" -h -j "$element" -o %T 2>/dev/null | head -n1) == RUNNING ]] || return 0
  # shellcheck disable=SC1010 # `done` is the name of the event
  record done "$element"
  (($(awk '$1 == "done" && !seen[$3]++' "$task_dir/state" | wc -l) < ${SLURM_ARRAY_TASK_COUNT:-1})) || rm -f "$task_dir/secrets"
}
squeue=$(command -v squeue)
trap forget_secrets EXIT
