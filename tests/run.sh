#!/usr/bin/env bash
# Installs what is missing, builds the static binary and the tests, and runs them.
# Arguments go to ctest: `tests/run.sh -R quota` runs the tests with that in their names.
set -euo pipefail
# shellcheck source=packaging/setup.sh
source "$(dirname "$0")/../packaging/setup.sh"

install_missing "${build_packages[@]}" openssl bubblewrap git python3 zsh fish
build_static ml_task_tests

# The vendor's own clients check our server. Without npm, those tests are skipped.
vendor=$project_dir/tests/vendor
if command -v npm >/dev/null && [[ ! $vendor/node_modules/.package-lock.json -nt $vendor/package-lock.json ]]; then
  say "Installing the vendor's clients with npm, into tests/vendor"
  npm ci --prefix "$vendor" --ignore-scripts --no-audit --no-fund --loglevel=error >&2 ||
    say "npm failed, so the tests that need its packages will be skipped."
fi

# Most tests wait more than they compute, so more run at once than there are cores.
ctest --test-dir "$project_dir/build" --parallel $(($(nproc) * 2)) --output-on-failure \
  --no-tests=error "$@"
