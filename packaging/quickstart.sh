#!/usr/bin/env bash
# Builds build/ml_task, runs an example on this machine, and exports it again.
set -euo pipefail
# shellcheck source=packaging/setup.sh
source "$(dirname "$0")/setup.sh"

install_missing "${build_packages[@]}" python3 # which the example runs
build_static ml_task_documents # and with them the binary
cd "$project_dir"

show() {
  say "$*"
  "$@"
}

output=$(mktemp)
trap 'rm -f "$output"' EXIT
show build/ml_task submit -c examples/upload_code.yaml --profile local --follow | tee "$output"
id=$(sed -n '1s/.*task_id=//p' "$output")
show build/ml_task export "$id" --profile local --stdout

say "Done. build/ml_task is one static file: copy it anywhere on your PATH."
say "To use Volcengine, run \`ml_task configure\`, and leave out \`--profile local\`."
