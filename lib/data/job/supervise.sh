# shellcheck shell=bash
# Calls `start_roles`, waits for them, and tries again as the task's retry options say. It names the
# job by `job`, since the last element of an array has the whole array's number.
#
# Without cgroups, Slurm loses track of what outlives the batch shell. So the timer reads a pipe that
# closes when the shell ends, and at the deadline the shell stops what it runs outside a step.
declare job ml_task_nodes in_batch_shell deadline retries retries_failures keeps_nodes interval

finish() { record end "$@"; rm -f secrets; exit "$1"; }
stopped() { record stopped; ((tries <= retries)) || rm -f secrets; exit 143; }
trap stopped TERM
trap 'outcome=${outcome:-failed}' USR1
trap 'outcome=${outcome:-deadline}' USR2
while true; do
  record start "$ml_task_nodes"
  tries=$(grep -c ^start state)
  ((tries <= retries + 1)) || finish 1 "it has had all its retries"
  ((tries == 1)) || for log in logs/*; do echo "ml_task: try $tries" >>"$log"; done
  rm -f exits/*
  outcome='' deciding=()
  # shellcheck disable=SC2034 # it is used as `timer_PID`
  ((deadline == 0)) || coproc timer { read -rt "$deadline"; (($? <= 128)) || kill -USR2 $$; }
  start_roles
  [[ $outcome ]] || wait "${deciding[@]}"
  # A command may answer a cancel or a time limit by exiting, even with 0.
  state=$(SQUEUE_STATES=all squeue -h -j "$job" -o %T 2>/dev/null | head -n1)
  [[ ${state:-RUNNING} == RUNNING ]] || stopped
  [[ $outcome ]] || finish 0
  if [[ $outcome == deadline ]]; then
    ((!in_batch_shell)) || { trap '' TERM; kill -TERM -- -$$; }
    finish 124 deadline
  fi
  read -r _ code name < <(sort -n exits/* 2>/dev/null | awk '$2 != 0')
  reason=${name:+$name exited with code $code}
  ((retries_failures && tries <= retries)) || finish "${code:-1}" "${reason:-$(tail -n1 slurm.log)}"
  record retry "$reason"
  if ((!keeps_nodes)) && [[ $state ]]; then
    trap '' TERM
    if scontrol requeue "$job"; then
      ((interval <= 120)) || scontrol update JobId="$job" StartTime="now+$interval"
      exec sleep 600
    fi
    trap stopped TERM
  fi
  [[ -z $timer_PID ]] || kill "$timer_PID"
  squeue -h --steps -j "$job" -o %i | grep '\.[0-9]*$' | xargs -r scancel --signal=KILL 2>/dev/null
  until wait; do :; done
  sleep "$interval"
done
