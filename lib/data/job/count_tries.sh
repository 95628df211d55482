# shellcheck shell=bash
# Counts a task's starts. Each start after the first uses up a retry or a continuation.
declare retries continuations ml_task_nodes

can_retry() { ((tries <= retries)); }
can_continue() { ((continued < continuations)); }

# Prints what Slurm has logged about ending the latest try. Nothing else tells a program's own
# `scontrol requeue` from a preemption or a node's failure.
print_last_stop() { grep -s -E '^ml_task: start|\*\*\* JOB .* CANCELLED AT' slurm.log | tail -n 1; }
was_requeued_by_program() { print_last_stop | grep -qi 'due to job requeue'; }

# A program may answer a cancel with a requeue, which brings the job back.
was_cancelled() {
  grep -qs '^cancelled ' state || print_last_stop | grep -qiE 'CANCELLED AT [^ ]+ (\*\*\*|due to signal)'
}

# Counts this start in `starts`, `tries` and `continued`, and records it. It fails if the task may
# have no more of them.
count_start() {
  local last_event recorded heading
  last_event=$(grep -s -E '^(start|retry|continue) ' state | tail -n 1)
  continued=$(grep -s -c '^continue ' state)
  # On a full disk a start is not recorded, so we count too.
  recorded=$(grep -s -c '^start ' state)
  ((starts >= recorded)) || starts=$recorded
  tries=$((starts - continued))
  # A restart that we did not ask for has not been counted as either kind yet.
  if [[ $last_event == start* ]] && ((continuations > 0)) && { was_requeued_by_program || ! can_retry; }; then
    can_continue || return 1
    record continue
    last_event='continue'
    ((++continued))
  fi
  ((++starts))
  tries=$((starts - continued))
  heading="try $tries"
  [[ $last_event != continue* ]] || heading="continuation $continued of $continuations"
  ((tries <= retries + 1)) || return 1
  record start "$ml_task_nodes"
  echo "ml_task: start $starts"
  ((starts == 1)) || for log in logs/*; do echo "ml_task: $heading" >>"$log"; done
  return 0
}

starts=${SLURM_RESTART_COUNT:-0} tries=0 continued=0
