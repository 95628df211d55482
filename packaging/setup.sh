# shellcheck shell=bash
# Shared by the build, quickstart, test and CI scripts. Source it; do not run it.

project_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

export CCACHE_BASEDIR=$project_dir CCACHE_NOHASHDIR=1 # so that checkouts share what they compile

build_packages=(
  g++ cmake ninja-build ccache pkg-config dpkg-dev ca-certificates libssl-dev zlib1g-dev
  libzstd-dev libsqlite3-dev libevent-dev libyaml-cpp-dev libcli11-dev nlohmann-json3-dev
  libfmt-dev liblzma-dev libdeflate-dev libpcre2-dev doctest-dev
  libutfcpp-dev libutf8proc-dev libarchive-dev
)

sanitizer_packages=(libcurl4-openssl-dev clang-19 libclang-rt-19-dev llvm-19)

say() { printf '==> %s\n' "$*" >&2; }

die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

# Installs those of the given Debian packages that are missing. Uses sudo only if there are any.
install_missing() {
  if ! command -v apt-get >/dev/null; then
    say "No apt-get here. Assuming that you have the equivalents of: $*"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -cx installed) != 0 ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null ||
      die "packages are missing and there is no sudo. As root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  say "Installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
  "${as_root[@]}" apt-get update -qq >&2 || say "Some package lists could not be updated."
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# Builds the given CMake targets into build/, linked statically.
build_static() {
  install_missing "${build_packages[@]}"
  "$project_dir/packaging/static_curl.sh" "$project_dir/build/curl"
  say "Building $*"
  (
    cd "$project_dir" || exit
    cmake --preset static --log-level=WARNING >/dev/null
    cmake --build --preset static --parallel "$(nproc)" --target "$@" >&2
  )
}

# Builds a preset into the folder of its name. A second argument names the only target to build.
build_preset() {
  install_missing "${build_packages[@]}"
  (
    cd "$project_dir" || exit
    cmake --preset "$1" --log-level=WARNING >/dev/null
    cmake --build --preset "$1" --parallel "$(nproc)" ${2:+--target "$2"} >&2
  )
}

# Does the same for the preset `sanitize` or `threads`.
build_sanitized() {
  install_missing "${sanitizer_packages[@]}"
  build_preset "$@"
}
