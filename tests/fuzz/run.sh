#!/usr/bin/env bash
# run.sh [SECONDS [READER...]] fuzzes each reader for that long; 180 seconds and all of them if
# absent. What it finds is left in build/sanitize/fuzz. Once fixed, move that into tests/fuzz/inputs,
# where the tests replay it.
set -euo pipefail
# shellcheck source=packaging/setup.sh
source "$(dirname "$0")/../../packaging/setup.sh"

seconds=${1:-180}
readers=("${@:2}")
((${#readers[@]} > 0)) || mapfile -t readers < <(ls "$project_dir/tests/fuzz/inputs")
build_sanitized sanitize ml_task_fuzz

fuzz() {
  local found=build/sanitize/fuzz/$1
  mkdir -p "$found/corpus"
  ML_TASK_FUZZ=$1 build/sanitize/ml_task_fuzz -max_total_time="$2" -max_len=4096 -len_control=10 -timeout=10 \
    -artifact_prefix="$found/" "$found/corpus" "tests/fuzz/inputs/$1" >"$found/log" 2>&1 || {
    echo "$1 failed:" && grep -vE '^(#[0-9]|INFO|\s*NEW_FUNC)' "$found/log" | head -n 40
    return 1
  }
  echo "$1: $(grep DONE "$found/log")"
}
export -f fuzz
cd "$project_dir"
# shellcheck disable=SC2016 # the inner shell expands it
printf '%s\n' "${readers[@]}" | xargs -P "$(nproc)" -I READER bash -c 'fuzz "$@"' fuzz READER "$seconds"
