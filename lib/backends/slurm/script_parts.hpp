#pragma once

// The fixed parts of batch scripts. They keep to bash 4.2, which old clusters have.

namespace ml_task::slurm::parts {

/// `job` and `task_dir` are set by now. Only the first job to get here runs the task, so a submit
/// that was sent twice does no harm.
inline constexpr const char* claim = R"sh(ln -s "$job" "$task_dir/id" 2>/dev/null
[[ $(readlink "$task_dir/id") == "$job" ]] || { echo "another job has this task" >&2; exit 1; }
ln -sfn "../tasks/${task_dir##*/}" "$task_dir/../../jobs/$job"
record() { echo "$1 $(date +%s) ${*:2}" >>"$task_dir/state"; }
)sh";

/// Sets `hosts` to the nodes' addresses, in the order of the instances.
inline constexpr const char* find_hosts =
    R"sh(nodes=$(for list in "${node_lists[@]}"; do scontrol show hostnames "$list"; done)
hosts=$(sinfo -h -N -a -n "${nodes//$'\n'/,}" -o '%N %o' | awk -v nodes="${nodes//$'\n'/ }" \
  '{ at[$1] = $2 } END { n = split(nodes, name); for (i = 1; i <= n; i++) print (name[i] in at) ? at[name[i]] : name[i] }')
export ml_task_nodes=${nodes//$'\n'/ } ml_task_hosts=${hosts//$'\n'/ }
)sh";

/// Sets `interface` to the one that leads to another node of the job.
inline constexpr const char* find_interface = R"sh(  local peer=${host[0]} interface
  [[ $SLURMD_NODENAME != "${ml_task_nodes%% *}" ]] || peer=${host[${#host[@]} - 1]}
  interface=$(PATH=$PATH:/usr/sbin:/sbin ip -o route get "$(getent ahostsv4 "$peer" | awk '{ print $1; exit }')" 2>/dev/null |
    sed -n 's/.* dev \([^ ]*\).*/\1/p')
)sh";

/// Each instance is this same script, started with its role. It leaves a file with its exit code.
inline constexpr const char* be_an_instance = R"sh(if (($#)); then
  name=$1_${2:-$SLURM_PROCID}
  trap : TERM
  (run_instance "$name") >>"$task_dir/logs/$name.log" 2>&1
  code=$?
  echo "$(date +%s%3N) $code $name" >"$task_dir/exits/$name"
  exit $code
fi
)sh";

/// Needs `start_roles`, `in_batch_shell`, `deadline`, `retries`, `retries_failures`, `keeps_nodes`
/// and `interval`. It names the job by `$job`, since the last element of an array has the whole
/// array's number.
///
/// Without cgroups, Slurm loses track of what outlives the batch shell. So the timer reads a pipe
/// that closes when the shell ends, and at the deadline the shell stops what it runs outside a
/// step.
inline constexpr const char* supervise =
    R"sh(finish() { record end "$@"; rm -f secrets; exit "$1"; }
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
)sh";

/// Deletes a batch script's secrets once it has ended by itself, and so has every other element of
/// its array. If Slurm ended it, that may be to requeue it, and it would need them again.
inline constexpr const char* forget_secrets_at_exit = R"sh(forget_secrets() {
  local element=$job${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}
  [[ $(SQUEUE_STATES=all "$squeue" -h -j "$element" -o %T 2>/dev/null | head -n1) == RUNNING ]] || return 0
  record done "$element"
  (($(awk '$1 == "done" && !seen[$3]++' "$task_dir/state" | wc -l) < ${SLURM_ARRAY_TASK_COUNT:-1})) || rm -f "$task_dir/secrets"
}
squeue=$(command -v squeue)
trap forget_secrets EXIT
)sh";

/// Runs the user's own batch script, and passes on the signals that `--signal=B:…` sends.
inline constexpr const char* run_own_script = R"sh("$task_dir/command" &
child=$!
for signal in USR1 USR2 HUP; do trap "kill -$signal $child" $signal; done
trap 'record stopped; kill -TERM $child' TERM
while wait $child; code=$?; kill -0 $child 2>/dev/null; do :; done
((code <= 128)) || { wait $child 2>/dev/null; again=$?; ((again == 127)) || code=$again; }
echo "$(date +%s%3N) $code worker_0" >"$task_dir/exits/worker_0${SLURM_ARRAY_TASK_ID:+.$SLURM_ARRAY_TASK_ID}"
record end $code "the script exited with code $code"
exit $code
)sh";

}  // namespace ml_task::slurm::parts
