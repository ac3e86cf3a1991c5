# shellcheck shell=bash
# shellcheck disable=SC2034  # the lists are used by the scripts that source this file
# The Debian and Ubuntu packages that each job needs, and how to get them.

build_packages=(gcc libc6-dev cmake ninja-build pkg-config libdw-dev libelf-dev libzstd-dev
  libjansson-dev libyajl-dev libarchive-dev libacl1-dev zlib1g-dev libbz2-dev liblzma-dev scdoc
  libiberty-dev libncurses-dev xz-utils)

# Not every release has these. Without Zydis 4 x86-64 has no timer sampling, and without
# ISA-L compressed debug information takes twice as long.
optional_build_packages=(libzydis-dev libzycore-dev libisal-dev)

test_packages=(g++ binutils lld mold clang libcmocka-dev libpfm4-dev python3-pytest
  python3-pytest-xdist python3-pytest-rerunfailures clang-format clang-tidy shellcheck flake8 mypy
  git libjemalloc2 libtcmalloc-minimal4 libmimalloc-dev musl-tools tmux)

heavy_test_packages=(qemu-system-ppc qemu-system-arm g++-aarch64-linux-gnu
  qemu-user gcc-powerpc64le-linux-gnu libc6-dev-ppc64el-cross
  gcc-aarch64-linux-gnu libc6-dev-arm64-cross cpio sqlite3 papi-tools chromium chromium-driver
  python3-selenium eslint zsh dpkg-dev file golang-go rustc gfortran dwz)

fuzz_packages=(clang libclang-rt-dev libcmocka-dev python3-pytest)

bench_packages=(python3 libpfm4-dev heaptrack sqlite3 lua5.4 redis-tools g++ make tcl valgrind)

has_apt() {
  command -v apt-get >/dev/null && command -v dpkg-query >/dev/null
}

as_root() {
  if [ "$(id -u)" = 0 ]; then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    echo "This needs root, and there is no sudo. Run it as root, then try again: $*" >&2
    return 1
  fi
}

is_installed() {
  [ "$(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null)" = installed ]
}

update_package_lists() {
  [ -z "${package_lists_are_fresh:-}" ] || return 0
  as_root apt-get update -qq || echo "Carrying on with the package lists that are here." >&2
  package_lists_are_fresh=yes
}

# Installs those of the named packages that are missing.
install_packages() {
  local package missing=()
  if ! has_apt; then
    echo "This is not Debian or Ubuntu, so nothing is installed. If a step below fails," >&2
    echo "install what your system has for: $*" >&2
    return 0
  fi
  for package; do
    is_installed "$package" || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0

  echo "Installing ${missing[*]}" >&2
  update_package_lists
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

install_optional_packages() {
  install_packages "$@" || echo "Carrying on without $*" >&2
}

# Ubuntu's perf is a wrapper that refuses to run without the package for the running kernel, so
# there this puts the real program of any kernel's package first on PATH.
install_perf() {
  perf --version >/dev/null 2>&1 && return 0
  if grep -qs '^ID=ubuntu' /etc/os-release; then
    install_packages linux-tools-generic
    local program
    for program in /usr/lib/linux-tools/*/perf; do
      [ ! -x "$program" ] || PATH=${program%/perf}:$PATH
    done
  else
    install_packages linux-perf
  fi
}
