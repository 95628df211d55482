#!/usr/bin/env bash
# Runs the tests of stops, requeues and preemption on Slurm 24.11 and 26.05, whose handling of those
# differs from 22.05's. Each version gets a Debian root of its own under build/, which takes 1 GB.
# It needs root, and the static build of the tests.
set -euo pipefail
# shellcheck source=packaging/setup.sh
source "$(dirname "$0")/../packaging/setup.sh"

# enter ROOT COMMAND...: runs the command in that root, with mounts of its own.
enter() {
  # shellcheck disable=SC2016 # the inner shell expands it
  unshare --mount --propagation private bash -ec '
    root=$1; shift
    mount --bind "$root" "$root"; cd "$root"
    mount -t proc proc proc; mount --rbind /dev dev; mount --rbind /sys sys
    mkdir -p .old; pivot_root . .old; umount -l /.old; cd /
    exec env -i HOME=/root PATH=/usr/local/bin:/usr/sbin:/usr/bin LANG=C.UTF-8 "$@"' - "$@"
}

# make_root SUITE ROOT [OPTION...]: the options go to debootstrap.
make_root() {
  local suite=$1 root=$2 mirror
  [[ ! -e $root/.finished ]] || return 0
  say "Installing Slurm from Debian $suite"
  rm -rf "$root"
  mirror=$(awk '/^URIs:/ { print $2; exit }' /etc/apt/sources.list.d/debian.sources)
  debootstrap --variant=minbase "${@:3}" "$suite" "$root" "$mirror" sid >/dev/null
  cp /etc/hosts /etc/resolv.conf "$root/etc/"
  printf '#!/bin/sh\nexit 101\n' | install -m 755 /dev/stdin "$root/usr/sbin/policy-rc.d"
  enter "$root" env DEBIAN_FRONTEND=noninteractive apt-get install -yqq --no-install-recommends \
    slurmctld slurmd slurm-client munge openssh-server openssh-client iproute2 procps hostname python3 >/dev/null
  touch "$root/.finished"
}

# The tests find the binary and their data by absolute paths, so those are the same in the root.
run_tests() {
  local root=$1
  mkdir -p "$root$project_dir"
  (cd "$project_dir" && cp -a --parents build/ml_task build/ml_task_tests tests/slurm-cluster.sh tests/data "$root$project_dir")
  # shellcheck disable=SC2016 # the inner shell expands it
  enter "$root" bash -euc '
    cd "$1"
    export CI=true CLUSTER_ACCOUNTING=0 ML_TASK_TEST_CLUSTER=$(mktemp -d)
    tests/slurm-cluster.sh up "$ML_TASK_TEST_CLUSTER"
    trap "tests/slurm-cluster.sh down $ML_TASK_TEST_CLUSTER" EXIT
    SLURM_CONF=$ML_TASK_TEST_CLUSTER/etc/slurm.conf sinfo --version
    build/ml_task_tests --source-file="*/slurm_stops_test.cpp,*/slurm_continue_test.cpp"' - "$project_dir"
}

install_missing debootstrap
older=$project_dir/build/slurm-trixie newer=$project_dir/build/slurm-forky
make_root trixie "$older"
# Debian 12 does not have the key that signs forky.
make_root forky "$newer" "--keyring=$older/usr/share/keyrings/debian-archive-keyring.gpg"
# The tests mostly wait, so both run at once.
run_tests "$older" &
status=0
run_tests "$newer" || status=$?
wait $! && exit "$status"
