# shellcheck shell=bash
# Deletes a batch script's secrets once it has ended by itself, and so has every other element of
# its array. If Slurm ended it, that may be to requeue it, and it would need them again.
declare element task_dir

forget_secrets() {
  [[ $(job_field "$element" State) == RUNNING ]] && ! is_preempted "$element" || return 0
  # shellcheck disable=SC1010 # `done` is the name of the event
  record done "$element"
  (($(awk '$1 == "done" && !seen[$3]++' "$task_dir/state" | wc -l) < ${SLURM_ARRAY_TASK_COUNT:-1})) || rm -f "$task_dir/secrets"
}
trap forget_secrets EXIT
