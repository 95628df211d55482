#!/usr/bin/env bash
# Runs clang-tidy on the given source files, or on all of them, each by itself. That also
# checks that no file relies on its neighbours in a unity build.
# A file that passed is skipped until it, a header that it includes, or the checks change.
set -euo pipefail
cd "$(dirname "$0")/.."

passed=${XDG_CACHE_HOME:-$HOME/.cache}/ml_task-tidy
mkdir -p "$passed"
cmake --preset static -B build/tidy -DCMAKE_UNITY_BUILD=OFF --log-level=WARNING >/dev/null

check() {
  local inputs stamp
  mapfile -t inputs < <(g++ -std=c++20 -MM -I. -Ilib "$1" | grep -oE '[^ ]+\.[ch]pp')
  stamp=$passed/$({ clang-tidy-22 --version && cat .clang-tidy tests/.clang-tidy "${inputs[@]}"; } | sha256sum | cut -c1-40)
  [[ -e $stamp ]] || { clang-tidy-22 -p build/tidy --quiet "$1" 2> >(grep -v ' generated\.$' >&2) && touch "$stamp"; }
}
export -f check
export passed

(($# > 0)) || mapfile -t files < <(find cli lib tests -name '*.cpp' -not -path '*/node_modules/*')
# shellcheck disable=SC2016 # the inner shell expands it
printf '%s\0' "${files[@]}" "$@" | xargs -0 -n 1 -P "$(nproc)" bash -c 'check "$1"' tidy
