#!/usr/bin/env bash
# Builds a tarball and a .deb, each with its checksum, into build/packages.
set -euo pipefail
# shellcheck source=packaging/setup.sh
source "$(dirname "$0")/setup.sh"

install_missing "${build_packages[@]}" file
build_static ml_task_documents
packages=$project_dir/build/packages
rm -rf "$packages"
(umask 022 && cpack --config "$project_dir/build/CPackConfig.cmake" -B "$packages" >&2)
rm -rf "$packages/_CPack_Packages"
ls "$packages"/*
