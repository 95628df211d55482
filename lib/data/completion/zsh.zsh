#compdef @PROGRAM@
_ml_task() {
  local -a candidates
  candidates=(${(f)"$(${words[1]} complete -- "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  candidates=("${(@)${(@)candidates//:/\\:}/$'\t'/:}")
  if [[ -n $candidates[1] ]]; then _describe ml_task candidates; else _files; fi
}
if [[ $funcstack[1] == _@PROGRAM@ ]]; then _ml_task; else compdef _ml_task @PROGRAM@; fi
