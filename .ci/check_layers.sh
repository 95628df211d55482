#!/usr/bin/env bash
# Checks that each folder of lib/ includes only from the layers below it, and never prints or exits.
set -euo pipefail
cd "$(dirname "$0")/../lib"

declare -A level=(
  [util]=0 [document]=1 [http]=1 [task]=2 [config]=2 [code]=2 [resources]=3 [backend]=4
  [flows]=5 [volc]=5 [slurm]=5 [mock]=6 [script]=6 [sweep]=6 [local]=7
)
status=0
complain() {
  echo "lib/$1" >&2
  status=1
}

while IFS=: read -r file line include; do
  from=${file%%/*}
  header=${include#*\"}
  header=${header%\"*}
  to=${header%%/*}
  if [[ $from != "$to" ]] && ((${level[$to]:-99} >= ${level[$from]:--1})); then
    complain "$file:$line: $from may not include $header"
  fi
  # The server must be able to catch the client's mistakes, so it shares none of its logic.
  if [[ $from == mock && $header =~ ^(volc|resources|backend|flows|task)/ &&
    ! $header =~ ^task/(launch_variables|framework)\. ]]; then
    complain "$file:$line: the built-in server may not include $header"
  fi
done < <(grep -rn '^#include "' -- */)

while IFS= read -r use; do
  complain "$use: only cli/ prints or exits"
done < <(grep -rnoE '\b(std::(cout|cerr|clog|exit|abort|f?printf|puts)|fmt::print|STD(OUT|ERR)_FILENO)\b|[ :]_exit\b' -- */)

exit "$status"
