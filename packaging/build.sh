#!/usr/bin/env bash
# Builds the static binary build/ml_task, installing what the build needs.
set -euo pipefail
# shellcheck source=packaging/setup.sh
source "$(dirname "$0")/setup.sh"

build_static ml_task_documents # and with them the binary
say "Built $project_dir/build/ml_task"
