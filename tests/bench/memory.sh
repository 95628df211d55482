#!/usr/bin/env bash
# Prints the time and peak memory of the work whose memory must stay bounded, against a server of its
# own. It needs GNU time, and 7 GB in TMPDIR. The argument is the binary; build/ml_task if absent.
set -euo pipefail
ml_task=$(realpath "${1:-$(dirname "$0")/../../build/ml_task}")
task=$(realpath "$(dirname "$0")/../../examples/cpu.yaml")

HOME=$(mktemp -d)
trap 'rm -rf "$HOME"' EXIT # which also ends the server
cd
unset "${!XDG_@}" "${!ML_TASK_@}" "${!VOLC_@}"

cat >scenario.yaml <<'END'
Outcomes:
  - {Name: short, RunFor: 10s, NumberedLines: 100000}
  - {Name: long, RunFor: 10s, NumberedLines: 1000000}
END
"$ml_task" mock serve --scenario scenario.yaml --state state --env-file env 2>/dev/null &
until [[ -e env ]]; do sleep 0.1; done
# shellcheck source=/dev/null
source ./env

measure() {
  local label=$1
  shift
  command time -o figures -f '%e %M %x' "$ml_task" "$@" >/dev/null 2>&1 || true
  tail -n 1 figures | awk -v label="$label" '{ printf "%-32s %6.2f s %5.0f MB  exit %d\n", label, $1, $2 * 1024 / 1e6, $3 }'
}

measure "follow 100,000 lines" submit -c "$task" -n short --follow
measure "follow 1,000,000 lines" submit -c "$task" -n long --follow

mkdir tree
head -c 2000000000 /dev/urandom | split -b 1000000 -a 4 - tree/
measure "upload 2 GB in 2,000 files" upload tree/
measure "the same, unchanged" upload tree/

printf , >comma.yaml
printf '&a [*a]' >cycle.yaml
head -c 99000 /dev/zero | tr '\0' '[' >deep.yaml
{ printf '['; seq 99000 | tr '\n' ,; } >wide.yaml
for file in comma cycle deep wide; do
  measure "refuse $file.yaml" validate "$file.yaml"
done
