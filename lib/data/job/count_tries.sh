# shellcheck shell=bash
# Counts a task's starts. Each start after the first uses up a retry or a continuation.
declare retries continuations ml_task_nodes

can_retry() { ((tries <= retries)); }
can_continue() { ((continued < continuations)); }

# Only Slurm's log tells a program's own `scontrol requeue` from a preemption or a node's failure.
was_requeued_by_program() {
  grep -E '^ml_task: start|\*\*\* JOB .* CANCELLED AT' slurm.log | tail -n 1 | grep -qi 'due to job requeue'
}

# Sets `tries` and `continued`, and records the start. It fails if the task has used up both.
count_start() {
  local last_event starts
  last_event=$(grep -E '^(start|retry|continue) ' state 2>/dev/null | tail -n 1)
  continued=$(grep -c '^continue ' state 2>/dev/null)
  starts=$(grep -c '^start ' state 2>/dev/null)
  # On a full disk a start is not recorded, so we count too.
  starts=$((starts > started ? starts : started))
  tries=$((starts - continued))
  if [[ $last_event == start* ]] && ((continuations > 0)) && { was_requeued_by_program || ! can_retry; }; then
    can_continue || return 1
    record continue
    ((++continued))
    last_event='continue'
  fi
  started=$((starts + 1))
  tries=$((started - continued))
  ((tries <= retries + 1)) || return 1
  record start "$ml_task_nodes"
  echo "ml_task: start $started"
  ((started > 1)) || return 0
  local heading="try $tries"
  [[ $last_event != continue* ]] || heading="continuation $continued of $continuations"
  for log in logs/*; do echo "ml_task: $heading" >>"$log"; done
}

started=${SLURM_RESTART_COUNT:-0} tries=0 continued=0
