#!/bin/sh
# Installs what is missing. Usage: setup.sh GROUP...   where a group is build, test, viewers, wheel, release,
# lint, sanitizers or bench.
set -eu

packages_of() {
  case $1 in
    build) echo g++ make cmake ninja-build ccache pkg-config git npm ca-certificates libfmt-dev libre2-dev \
      libyaml-cpp-dev nlohmann-json3-dev libtomlplusplus-dev libcli11-dev libxxhash-dev libjemalloc-dev ;;
    test) echo catch2 python3 python3-venv ;;
    viewers) echo chromium fish fonts-dejavu-core graphviz zsh ;;
    wheel) echo python3 python3-venv patchelf ;;
    release) echo make cmake ninja-build ccache git npm ca-certificates xz-utils python3 python3-venv ;;
    lint) version=$(llvm_version) && echo "clang-format-$version clang-tidy-$version" ;;
    sanitizers) version=$(llvm_version) && echo "clang-$version libclang-rt-$version-dev llvm-$version" ;;
    bench) echo hyperfine time python3 python3-venv ;;
    *) echo "setup.sh: unknown group $1" >&2 && exit 2 ;;
  esac
}

# The code is formatted and linted with LLVM 22; where the system lacks it, the newest that it has.
llvm_version() {
  is_installed clang-tidy-22 && echo 22 && return
  as_root apt-get update -qq >&2
  versions=$(apt-cache pkgnames clang-tidy- | sed 's/.*-//' | sort -n)
  echo "$versions" | grep -x 22 || echo "$versions" | tail -n 1
}

as_root() {
  if [ "$(id -u)" = 0 ]; then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    echo "This needs root, and there is no sudo. As root, run: $*" >&2
    exit 1
  fi
}

is_installed() {
  # These often come from a version manager and not from a package.
  case $1 in npm | git | cmake) command -v "$1" >/dev/null && return ;; esac
  dpkg-query -W -f '${Status}' "$1" 2>/dev/null | grep -q 'ok installed'
}

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
  cat <<TEXT
This is not Debian or Ubuntu, so nothing is installed for you. pipelint needs:
  to build  GCC 12+ or Clang 14+, CMake 3.22+, Ninja, pkg-config, git, npm, and the development
            files of fmt, RE2, yaml-cpp, nlohmann-json, toml++, CLI11 and xxHash; on Linux jemalloc is used if present
  to test   Catch2 2 or 3, and Python 3.10+ with venv
  to lint   clang-format and clang-tidy 22
TEXT
  exit 0
fi

missing=
for group; do
  packages=$(packages_of "$group")
  for package in $packages; do
    is_installed "$package" || missing="$missing $package"
  done
done
[ -n "$missing" ] || exit 0

echo "Installing with apt-get:$missing"
as_root apt-get update -qq
# Newer releases keep Catch2's headers in a package of their own.
case $missing in *catch2*) [ -z "$(apt-cache pkgnames libcatch2-dev)" ] || missing="$missing libcatch2-dev" ;; esac
# shellcheck disable=SC2086
as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
