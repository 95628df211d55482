# shellcheck shell=bash
# shellcheck disable=SC2034 # the callers read what these functions set
# Finds the processes that a task's command has started, and the training programs among them.
# It reads /proc, because an image may have no `ps`.
declare try_mark main_process
declare -a bystanders helpers

# Sets `processes` to those of our process group, those that have `try_mark` in their environment, and
# their descendants. It leaves out `bystanders`, which were there first, and our own `helpers` with all
# their descendants. The arrays `parent`, `group`, `handled` and `is_copy` describe each one.
# A copy has forked without an exec.
#
# Only Slurm promises that the group holds nothing but the task. Elsewhere `main_process` is set, and
# takes the group's place.
find_processes() {
  local file stat pid above count=-1
  local -a fields found=()
  parent=() group=() handled=() is_copy=()
  for file in /proc/[0-9]*/stat; do
    stat=''
    read -r -d '' stat 2>/dev/null <"$file"
    [[ $stat ]] || continue
    # shellcheck disable=SC2206 # only numbers and one letter follow the program's name
    fields=(${stat##*) })
    [[ ${fields[0]} != Z ]] || continue
    pid=${stat%% *}
    parent[pid]=${fields[1]} group[pid]=${fields[2]} handled[pid]=${fields[31]}
    is_copy[pid]=$((fields[6] & 0x40))
  done
  for file in ${try_mark:+$(grep -l -a -s -F "$try_mark" /proc/[0-9]*/environ)}; do
    pid=${file//[^0-9]/}
    [[ -z ${parent[pid]} ]] || found[pid]=1
  done
  while ((${#found[@]} > count)); do
    count=${#found[@]}
    for pid in "${!parent[@]}"; do
      if ((main_process)); then
        ((pid != main_process && !found[parent[pid]])) || found[pid]=1
      elif [[ " ${bystanders[*]} " != *" $pid "* ]]; then
        ((group[pid] != group[BASHPID] && !found[parent[pid]])) || found[pid]=1
      fi
    done
  done
  processes=()
  for pid in "${!found[@]}"; do
    [[ " ${bystanders[*]} " != *" $pid "* ]] || continue
    above=$pid
    while ((found[above])) && [[ " ${helpers[*]} " != *" $above "* ]]; do above=${parent[above]}; done
    [[ " ${helpers[*]} " == *" $above "* ]] || processes+=("$pid")
  done
}

# Makes find_processes leave out all that runs now.
note_bystanders() {
  bystanders=()
  try_mark='' find_processes
  bystanders=("${processes[@]}")
}

# Sets `kind` to what the process is: a shell, a launcher, a relay, a loader or a program.
# A relay is a launcher that passes USR1 and USR2 on to its ranks, even on other nodes.
find_kind() {
  local word name='' title=''
  while read -r -d '' word; do
    name=${word##*/}
    [[ $word == -* || $name == python* ]] || break
  done <"/proc/$1/cmdline"
  read -r title <"/proc/$1/comm"
  case $name in
    sh | bash | dash | zsh) kind=shell ;;
    torchrun | torch.distributed.* | accelerate | accelerate-launch | accelerate.commands.*) kind=launcher ;;
    deepspeed | deepspeed.launcher.* | ft_launcher | horovodrun | timeout | uv) kind=launcher ;;
    mpirun | mpirun.* | mpiexec | mpiexec.* | orterun | prterun | srun) kind=relay ;;
    *) kind=program ;;
  esac
  [[ $title != pt_data_worker ]] || kind=loader
}

# A shell with an EXIT trap handles every fatal signal, only to die of it, and so does any Go program.
# No training program handles VTALRM and SYS, so those two tell them apart.
has_handler() {
  local mask=${handled[$1]} catch_all=$((1 << 25 | 1 << 30))
  ((mask >> ($2 - 1) & 1 && (mask & catch_all) != catch_all))
}

# Sets `programs` to the processes that should be told to save with the signal of that name.
find_programs() {
  local number pid above kind
  local -a kinds=() shells=()
  number=$(kill -l "$1")
  programs=()
  find_processes
  for pid in "${processes[@]}"; do
    has_handler "$pid" "$number" || continue
    find_kind "$pid"
    [[ $kind != relay || $1 == USR* ]] || kind=launcher
    kinds[pid]=$kind
  done
  for pid in "${!kinds[@]}"; do
    # A program's forked helpers, such as data loaders, have only inherited its handler.
    [[ ${is_copy[pid]} == 0 || ${kinds[parent[pid]]} != program ]] || continue
    above=${parent[pid]}
    while ((above > 0)) && [[ ${kinds[above]} != relay ]]; do above=${parent[above]}; done
    ((above == 0)) || continue
    case ${kinds[pid]} in
      program | relay) programs+=("$pid") ;;
      shell) shells+=("$pid") ;;
    esac
  done
  # A script with a trap may be the program itself.
  ((${#programs[@]} > 0)) || programs=("${shells[@]}")
}
