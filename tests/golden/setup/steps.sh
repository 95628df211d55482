# shellcheck shell=bash
# Every command of a transcript can use these functions.

set -o pipefail
# shellcheck source=/dev/null
source ~/.ids.sh

# Runs a command until it succeeds, for two minutes at most.
eventually() {
  local give_up=$((SECONDS + 120))
  until "$@" >/dev/null 2>&1; do
    if ((SECONDS > give_up)); then
      echo "gave up waiting for: $*" >&2
      return 1
    fi
    sleep 0.05
  done
}

# prints TEXT COMMAND…: succeeds if the command's output holds the text.
prints() {
  [[ $("${@:2}") == *"$1"* ]]
}

# remember NAME ID: later commands have the id in $NAME, and their output shows it as ending in NAME.
# A name of five letters keeps the id's width, and so keeps tables in line.
remember() {
  [[ -n $2 ]] || return
  echo "$1=$2" >>~/.ids.sh
  echo "s/$2/${2%%-*}-YYYYMMDDhhmmss-$1/g" >>~/.ids.sed
}

# use_local: later commands run their tasks on this machine.
use_local() {
  echo "export ML_TASK_PROFILE=local" >>~/.ids.sh
}

# reaches ID STATUS: waits until the task has that status.
reaches() {
  eventually prints "\"$2\"" ml_task get "$1" -o json --format Status
}

# given_task NAME STATUS [OPTIONS]: submits a task with that name, and waits for that status.
given_task() {
  local reply id
  reply=$(ml_task submit -c task.yaml -n "$1" --log-level error "${@:3}") || return
  id=${reply#*task_id=}
  remember "$1" "$id"
  reaches "$id" "$2"
}

# given_workload devbox|service STATUS: creates one, whose id is $first, and waits for that status.
given_workload() {
  local id
  id=$(ml_task "$1" create -c "$1.yaml" --log-level error) || return
  remember first "$id"
  eventually prints "$2" ml_task "$1" get "$id"
}

# given_sweep: runs sweep.yaml to its end. Two of its trials succeed, and one fails.
given_sweep() {
  ml_task sweep run sweep.yaml >/dev/null 2>&1
  (($? == 10))
}

# until_it_prints TEXT COMMAND…: runs a command that does not end by itself, and sends it SIGTERM
# once its standard output or standard error holds the text.
until_it_prints() {
  local status=0
  rm -f ~/.out ~/.err
  "${@:2}" >~/.out 2>~/.err &
  eventually grep -qF -- "$1" ~/.out ~/.err
  kill $!
  wait $! || status=$?
  cat ~/.out
  cat ~/.err >&2
  return "$status"
}
