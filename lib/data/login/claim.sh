# shellcheck shell=bash
# `claim FOLDER ID` gives the folder to the job unless another has it, and prints whichever does.

claim() {
  ln -s "$2" "$1/id" 2>/dev/null
  local owner
  owner=$(readlink "$1/id")
  [[ $owner == "$2" ]] || scancel "$2" 2>/dev/null
  ln -sfn "../$1" "jobs/$owner" && echo "$owner"
}
