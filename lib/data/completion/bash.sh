# shellcheck shell=bash
# What `ml_task completion bash` prints.

_ml_task() {
  local candidate
  COMPREPLY=()
  while IFS= read -r candidate; do
    COMPREPLY+=("$(printf %q "${candidate%%$'\t'*}")")
  done < <("$1" complete -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _ml_task @PROGRAM@
