#!/usr/bin/env bash
# Installs what is missing, builds the static binary and the tests, and runs them.
# Arguments go to ctest: `tests/run.sh -R quota` runs the tests with that in their names.
# Before them, `--sanitize` tests under ASan and UBSan, and `--threads` the threaded parts under TSan.
# `--coverage` reports the lines of lib/ and cli/ that no test runs, and fails below 90%.
# `--regenerate-golden` rewrites the results in tests/golden with what the commands print now.
set -euo pipefail
# shellcheck source=packaging/setup.sh
source "$(dirname "$0")/../packaging/setup.sh"

install_missing "${build_packages[@]}" openssl bubblewrap git python3 python3-debugpy zsh fish
build=$project_dir/build
jobs=$(($(nproc) * 2)) # most tests wait more than they compute
reports=
coverage=
if [[ ${1:-} == --sanitize ]]; then
  shift
  build_sanitized sanitize
  build=$build/sanitize jobs=$(($(nproc) + 1)) reports=$build/reports
elif [[ ${1:-} == --threads ]]; then
  set -- -R 'upload|code|forward|breakpoint|dev box|validated side|sending half|^notify:' -E 'signals' "${@:2}"
  build_static ml_task_tests
  build_sanitized threads
  export ML_TASK_TEST_BINARY=$build/threads/ml_task
  jobs=$(nproc) reports=$build/threads/reports
elif [[ ${1:-} == --coverage ]]; then
  # That test forbids writing any file, so the counters could not be saved.
  set -- -E 'home that is full' "${@:2}"
  install_missing libcurl4-openssl-dev gcovr
  build_preset coverage
  build=$build/coverage coverage=$build/uncovered.txt
  find "$build" -name '*.gcda' -delete
elif [[ ${1:-} == --regenerate-golden ]]; then
  build_static ml_task_tests
  export ML_TASK_REGENERATE_GOLDEN=1
  exec ctest --test-dir "$build" --parallel "$jobs" --output-on-failure --no-tests=error -R '^golden:' "${@:2}"
else
  build_static ml_task_tests
fi

# The vendor's own clients check our server. Without npm, those tests are skipped.
vendor=$project_dir/tests/vendor
if command -v npm >/dev/null && [[ ! $vendor/node_modules/.package-lock.json -nt $vendor/package-lock.json ]]; then
  say "Installing the vendor's clients with npm, into tests/vendor"
  npm ci --prefix "$vendor" --ignore-scripts --no-audit --no-fund --loglevel=error >&2 ||
    say "npm failed, so the tests that need its packages will be skipped."
fi

# A real Slurm on loopback, which takes root. Without it, the tests that need it are skipped.
if ((EUID == 0)); then
  install_missing slurmctld slurmd slurmdbd slurm-client munge mariadb-server-core \
    mariadb-client-core openssh-server openssh-client iproute2 procps python3-torch
  # Debian 12 has no Apptainer. Only that one program of its folder goes on the PATH.
  apptainer=$project_dir/build/apptainer
  if [[ ! -e $apptainer/path/apptainer ]] && command -v micromamba >/dev/null; then
    say "Installing Apptainer from conda-forge, into build/apptainer"
    if micromamba create -q -y -p "$apptainer/env" -c conda-forge apptainer >&2; then
      mkdir -p "$apptainer/path" && ln -s ../env/bin/apptainer "$apptainer/path/"
    else
      say "micromamba failed, so the test that needs Apptainer will be skipped."
    fi
  fi
  PATH=$PATH:$apptainer/path
  cluster=$(mktemp -d /tmp/ml_task-slurm-XXXXXX)
  if "$project_dir/tests/slurm-cluster.sh" up "$cluster"; then
    trap '"$project_dir/tests/slurm-cluster.sh" down "$cluster"; rm -rf "$cluster"' EXIT
    export ML_TASK_TEST_CLUSTER=$cluster
  else
    say "Slurm did not start, so the tests that need it will be skipped."
  fi
else
  say "Only root can start the test cluster, so the tests that need Slurm will be skipped."
fi

[[ -z $reports ]] || { rm -rf "$reports" && mkdir "$reports"; }
status=0
ctest --test-dir "$build" --parallel "$jobs" --output-on-failure --no-tests=error "$@" || status=$?
if [[ -n $reports && -n $(ls "$reports") ]]; then
  head -n 60 "$reports"/* >&2
  die "a sanitizer has left reports in $reports"
fi
if [[ -n $coverage ]]; then
  say "Writing the lines that never ran to $coverage"
  gcovr -j "$(nproc)" --root "$project_dir" --filter "$project_dir/(lib|cli)/" --txt "$coverage" \
    --print-summary --fail-under-line 90 "$build"
fi
exit "$status"
