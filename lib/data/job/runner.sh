# shellcheck shell=bash
# shellcheck disable=SC2034 # the caller reads `code`
# Defines `run_command LOG COMMAND...`, which runs an instance's command and sets `code` to its status.
#
# A scheduler stops a job with CONT and then TERM, and kills what is left some time later. TERM ends
# a shell at once, while the program that the shell started may still be saving a checkpoint. If we
# ended with that shell, the scheduler would kill the program. So we wait for all the processes.
#
# URG asks us to send `warning_signal` to the programs. It goes only to those that handle it, because
# it would kill the shells, `tee` and torchrun.
declare warning_signal

# Sets `processes` to those of our process group and their descendants, apart from `bystanders`.
# Sets `handled` to the mask of the signals that each one handles.
find_processes() {
  local file stat pid own_group count=-1
  local -A parents=() groups=() found=()
  local -a fields
  handled=()
  for file in /proc/[0-9]*/stat; do
    stat=''
    read -r -d '' stat 2>/dev/null <"$file"
    [[ $stat ]] || continue
    # shellcheck disable=SC2206 # only numbers and one letter follow the program's name
    fields=(${stat##*) })
    [[ ${fields[0]} != Z ]] || continue
    pid=${stat%% *}
    parents[$pid]=${fields[1]} groups[$pid]=${fields[2]} handled[pid]=${fields[31]}
  done
  own_group=${groups[$$]}
  while ((${#found[@]} > count)); do
    count=${#found[@]}
    for pid in "${!parents[@]}"; do
      [[ " ${bystanders[*]} " != *" $pid "* ]] || continue
      [[ ${groups[$pid]} != "$own_group" && -z ${found[${parents[$pid]}]} ]] || found[$pid]=1
    done
  done
  processes=("${!found[@]}")
}

# A shell with an EXIT trap handles every fatal signal, only to die of it, and so does any Go program.
# No training program handles VTALRM and SYS, so those two tell them apart.
asks_for_signal() {
  local mask=${handled[$1]} catch_all=$((1 << 25 | 1 << 30))
  ((mask >> ($2 - 1) & 1 && (mask & catch_all) != catch_all))
}

warn_programs() {
  local pid number
  number=$(kill -l "$warning_signal")
  find_processes
  for pid in "${processes[@]}"; do
    ! asks_for_signal "$pid" "$number" || { kill -USR2 $$ && kill -s "$warning_signal" "$pid"; }
  done
}

# bash runs no trap while it waits for a command, so this listens for signals beside it. It sends the
# shell USR1 when a scheduler stops the job, and USR2 when a program is warned. A CONT by itself only
# resumes a job, and a TERM by itself may be the command's own `kill 0`.
listen_for_signals() {
  local never_ready continued_at=-60 terminated_at=-60
  bystanders+=("$BASHPID")
  trap 'continued_at=$SECONDS' CONT
  trap 'terminated_at=$SECONDS' TERM
  [[ -z $warning_signal ]] || trap warn_programs URG
  exec {never_ready}<> <(:)
  while kill -0 $$; do
    read -rt 0.2 -u "$never_ready"
    ((SECONDS - terminated_at > 10 || SECONDS - continued_at > 10)) || kill -USR1 $$
  done
}

# No KILL follows a TERM that is not a scheduler's, so then the wait is short.
await_processes() {
  local give_up_at=$((SECONDS + 60))
  while find_processes && ((${#processes[@]} > 0 && (is_stopped || was_warned || SECONDS < give_up_at))); do
    sleep 0.2
  done
}

run_command() {
  local listener got_term=0
  local -a processes handled bystanders=()
  is_stopped=0 was_warned=0
  trap 'got_term=1' TERM
  trap 'is_stopped=1' USR1
  trap 'was_warned=1' USR2
  find_processes
  bystanders=("${processes[@]}")
  listen_for_signals >/dev/null 2>&1 &
  listener=$!
  disown "$listener"
  bystanders+=("$listener")
  ("${@:2}") >>"$1" 2>&1
  code=$?
  # Our own TERM, and the listener's word on it, may come a moment after the command has died.
  ((!got_term && code != 143)) || sleep 0.5
  ((!got_term && !(was_warned && code > 128))) || await_processes
  kill -KILL "$listener" 2>/dev/null
}
