# shellcheck shell=bash
# Calls `start_roles`, waits for them, and tries again as the task's retry options say. It names the
# job by `job`, since the last element of an array has the whole array's number.
#
# Without cgroups, Slurm loses track of what outlives the batch shell, and kills it early. So the timer
# reads a pipe that closes when the shell ends, and a shell that is stopped waits for its instances.
declare job ml_task_nodes in_batch_shell deadline time_limit retries retries_failures keeps_nodes interval
declare leader warning_signal

finish() { record end "$@"; rm -f secrets; exit "$1"; }

# The timer gets no TERM if only this shell was signalled, and would then be waited for.
await_instances() {
  [[ -z $timer_PID ]] || kill "$timer_PID" 2>/dev/null
  until wait; do :; done
}

stopped() {
  trap '' TERM
  record stopped
  ((tries <= retries)) || rm -f secrets
  await_instances
  exit 143
}

# Cancelling the job gives its programs the site's usual time to save.
end_at_deadline() {
  record end 124 deadline
  rm -f secrets
  trap '' TERM
  scancel "$job" && await_instances
  ((!in_batch_shell)) || kill -TERM -- -$$
  exit 124
}

# Succeeds if the job's time limit is now above the one that it asked for.
is_extended() {
  local limit
  ((time_limit > 0)) || return 1
  limit=$(job_field "$job" TimeLimit)
  [[ $limit != UNLIMITED ]] || return 0
  [[ $limit =~ ^(([0-9]+)-)?(([0-9]+):)?([0-9]+):[0-9]+$ ]] || return 1
  local days=10#${BASH_REMATCH[2]:-0} hours=10#${BASH_REMATCH[4]:-0} minutes=10#${BASH_REMATCH[5]}
  ((((days * 24 + hours) * 60 + minutes) * 60 > time_limit))
}

# Starts the instances of one role, and tells this shell if they fail. It outlasts a TERM, so that
# they can be waited for.
launch() {
  trap : TERM
  "$@" || kill -USR1 $$
}

# Returns only if Slurm refuses.
requeue() {
  trap '' TERM
  if scontrol requeue "$job"; then
    ((interval <= 120)) || scontrol update JobId="$job" StartTime="now+$interval"
    exec sleep 600
  fi
  trap stopped TERM
}

# From 24.05, Slurm itself requeues a preempted job when it exits, if the site does that. Requeueing it
# ourselves as well would make Slurm take the end of the next try for this preemption.
end_preempted_try() {
  await_instances
  if ((tries > retries)); then
    scontrol update JobId="$job" Requeue=0
    finish 143 preempted
  fi
  if (($(scontrol version | grep -oE '[0-9]+' | head -n1) >= 24)); then stopped; fi
  record retry preempted
  requeue
  finish 143 preempted
}

# Sets `code` and `name` to those of the instance that failed first, and `reason` to a sentence.
find_failure() {
  read -r _ code name < <(sort -n exits/* 2>/dev/null | awk '$2 != 0')
  reason=${name:+$name exited with code $code}
  if ! head -c 65536 /dev/zero 2>/dev/null >exits/probe; then
    reason="${reason:+$reason, and }the disk or quota of WorkDir is full"
  fi
  rm -f exits/probe
}

# `logs` shows the leading instance, and the failed one's log is about to go on with the next try.
show_failure_to_leader() {
  [[ $name && $name != "$leader" ]] || return 0
  { echo "ml_task: $reason; its last lines:" && tail -n 20 "logs/$name.log" | awk '{ print "ml_task: | " $0 }'; } >>"logs/$leader.log"
}

warn_instances() {
  is_warned=1
  ((in_batch_shell)) || { scancel --signal=URG "$job"; return; }
  trap '' URG
  kill -URG -- -$$
}

# Slurm may start a job again after its task has ended. The task's result then stands.
if read -r _ _ code _ < <(grep '^end ' state 2>/dev/null); then
  echo "ml_task: this task has ended already; ml_task rerun starts it again" >&2
  exit "$code"
fi

trap stopped TERM
trap 'outcome=${outcome:-failed}' USR1
trap 'is_time_up=1' USR2
[[ -z $warning_signal ]] || trap warn_instances URG
tries=${SLURM_RESTART_COUNT:-0}
while true; do
  record start "$ml_task_nodes"
  # On a full disk a start is not recorded, so we count too.
  starts=$(grep -c ^start state)
  tries=$((starts > tries ? starts : tries + 1))
  ((tries <= retries + 1)) || finish 1 "it has had all its retries"
  ((tries <= 1)) || for log in logs/*; do echo "ml_task: try $tries" >>"$log"; done
  rm -f exits/*
  outcome='' is_time_up='' is_warned='' deciding=()
  # shellcheck disable=SC2034 # it is used as `timer_PID`
  ((deadline == 0)) || coproc timer { read -rt "$deadline"; (($? <= 128)) || kill -USR2 $$; }
  start_roles
  # Any signal ends `wait`, and is then dealt with here.
  for instance in "${deciding[@]}"; do
    while [[ -z $outcome ]] && kill -0 "$instance" 2>/dev/null; do
      [[ $is_time_up ]] || wait "$instance"
      [[ $is_time_up && -z $outcome ]] || continue
      is_extended || end_at_deadline
      is_time_up=''
      echo "ml_task: the job's time limit has been extended, so it runs past its deadline" >>"logs/$leader.log"
    done
  done
  # A command may answer a cancel, a time limit or a preemption by exiting, even with 0.
  state=$(job_field "$job" State)
  [[ ${state:-RUNNING} == RUNNING ]] || stopped
  ! is_preempted "$job" || end_preempted_try
  [[ $outcome ]] || finish 0
  # Other roles may still be saving.
  [[ -z $is_warned ]] || await_instances
  find_failure
  [[ -z $is_warned || $name ]] || finish 124 deadline
  ((retries_failures && tries <= retries)) || finish "${code:-1}" "${reason:-$(tail -n1 slurm.log)}"
  record retry "$reason"
  show_failure_to_leader
  ((keeps_nodes)) || [[ -z $state ]] || requeue
  squeue -h --steps -j "$job" -o %i | grep '\.[0-9]*$' | xargs -r scancel --signal=KILL 2>/dev/null
  await_instances
  sleep "$interval"
done
