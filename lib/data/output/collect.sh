# shellcheck shell=bash
# `collect LABEL FOLDER [FIND-ARGUMENTS]` passes the files that were written in the folder to
# `take FOLDER PREFIX`, as names that end with a zero byte.
declare output code_time

set -o pipefail
shopt -s lastpipe
earlier=("$output")
is_below_a_file() {
  local above=$2
  while above=${above%/*}; [[ $above != . ]]; do
    [[ -L $1/$above || (-e $1/$above && ! -d $1/$above) ]] && return
  done
  return 1
}
is_same() {
  if [[ -L $1 || -L $2 ]]; then
    [[ $(readlink "$1") == "$(readlink "$2")" ]]
  else
    [[ $1 -ef $2 ]] || { [[ -f $1 ]] && cmp -s "$1" "$2"; }
  fi
}
collect() {
  local folder=$2 name other clashes plain=() aside=()
  [[ -d $folder ]] || return 0
  (cd "$folder" && find . -ignore_readdir_race \( -name __pycache__ "${@:3}" \) -prune -o \
    \( -type f -o -type l \) \( -newermt "@$code_time" -o ! -newermt "@$((code_time - 1))" \) -print0) |
    while IFS= read -rd '' name; do
      clashes=''
      for other in "${earlier[@]}"; do
        if is_below_a_file "$other" "$name"; then
          clashes=yes
        elif [[ -e $other/$name || -L $other/$name ]]; then
          is_same "$other/$name" "$folder/$name" && continue 2
          clashes=yes
        fi
      done
      if [[ $clashes ]]; then aside+=("$name"); else plain+=("$name"); fi
    done || exit
  ((${#plain[@]} == 0)) || printf '%s\0' "${plain[@]}" | take "$folder" . || exit
  ((${#aside[@]} == 0)) || printf '%s\0' "${aside[@]}" | take "$folder" "./${1//[^[:alnum:]_-]/_}" || exit
  earlier+=("$folder")
}
