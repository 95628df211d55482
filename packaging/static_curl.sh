#!/usr/bin/env bash
# Builds an HTTP-only libcurl.a into PREFIX. Distributions' own archives do not link statically,
# because they want Kerberos and LDAP.
#
# The source is the distribution's, with its security patches. Where there is no apt, or no
# network, set ML_TASK_CURL_SOURCE to an unpacked curl release (7.80 or later).
set -euo pipefail
# shellcheck source=packaging/setup.sh
source "$(dirname "$0")/setup.sh"

prefix=${1:?usage: static_curl.sh PREFIX}
[[ ! -f $prefix/complete ]] || exit 0

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Uses a private copy of the machine's apt sources, so it needs no root and changes nothing.
fetch_source() {
  mkdir -p "$work"/{sources,lists/partial,cache,source}
  local list
  for list in /etc/apt/sources.list /etc/apt/sources.list.d/*.{list,sources}; do
    [[ -r $list ]] || continue
    sed -E '/^\s*deb-src\s/d; s/^\s*deb\s/deb-src /; s/^Types:.*/Types: deb-src/' "$list" \
      >"$work/sources/$(basename "$list")"
  done
  local apt=(apt-get -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$work/sources"
    -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache")
  "${apt[@]}" update || true # third-party repositories often have no sources
  (cd "$work/source" && "${apt[@]}" source curl)
}

build() {
  local option options=()
  for option in BUILD_STATIC_LIBS HTTP_ONLY CURL_USE_OPENSSL CURL_DISABLE_NETRC CURL_DISABLE_NTLM \
    CURL_DISABLE_OPENSSL_AUTO_LOAD_CONFIG; do
    options+=("-D$option=ON")
  done
  for option in BUILD_SHARED_LIBS BUILD_CURL_EXE BUILD_TESTING BUILD_EXAMPLES BUILD_LIBCURL_DOCS \
    BUILD_MISC_DOCS ENABLE_MANUAL ENABLE_CURL_MANUAL CURL_BROTLI CURL_ZSTD USE_NGHTTP2 USE_LIBIDN2 \
    CURL_USE_LIBPSL CURL_USE_LIBSSH2 CURL_USE_GSSAPI; do
    options+=("-D$option=OFF")
  done
  cmake -S "$1" -B "$work/build" -G Ninja "${options[@]}" -DCURL_ZLIB=ON \
    -DCMAKE_BUILD_TYPE=MinSizeRel -DCMAKE_C_FLAGS='-ffunction-sections -fdata-sections' \
    -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_LIBDIR=lib \
    -DCURL_CA_BUNDLE=none -DCURL_CA_PATH=none &&
    cmake --build "$work/build" --target install
}

# Runs a step quietly, and shows the end of its output if it fails.
quietly() {
  local complaint=$1
  shift
  "$@" >"$work/log" 2>&1 || {
    tail -n 30 "$work/log" >&2
    die "$complaint"
  }
}

source_dir=${ML_TASK_CURL_SOURCE:-}
if [[ -z $source_dir ]]; then
  say "Fetching this distribution's source of curl"
  quietly "cannot fetch curl's source; set ML_TASK_CURL_SOURCE to an unpacked curl release" \
    fetch_source
  source_dir=$(find "$work/source" -mindepth 1 -maxdepth 1 -type d -name 'curl-*')
fi
say "Building a static libcurl (once)"
quietly "cannot build libcurl from $source_dir" build "$source_dir"
cp "$source_dir/COPYING" "$prefix/"
touch "$prefix/complete"
