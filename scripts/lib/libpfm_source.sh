# shellcheck shell=bash
# Fetches libpfm4's upstream tarball, which has its event tables. Needs archive.sh.

# libpfm_source_of CACHE SUITE prints the path of the tarball that one suite has, or fails.
libpfm_source_of() (
  lists=$1/lists/$2
  private_lists "$lists" deb-src "$2" 2>/dev/null || exit 1
  # A download that breaks off must not be found in the cache later.
  work=$(mktemp -d "$1/fetch.XXXXXX") && cd "$work" || exit 1
  trap 'rm -rf "$work"' EXIT
  name=$(private_apt "$lists" apt-get source -qq --print-uris --tar-only libpfm4 2>/dev/null |
    awk '$2 ~ /\.orig\.tar\.[a-z0-9]+$/ && !found++ { print $2 }')
  [ -n "$name" ] || exit 1
  [ -f "$1/$name" ] ||
    { private_apt "$lists" apt-get source -qq --download-only --tar-only libpfm4 >&2 &&
      mv "$name" "$1/"; } || exit 1
  echo "$1/$name"
)

# libpfm_source CACHE prints the path of the newest tarball that can be had, in the archive or else
# in CACHE, which is an absolute path. Fails if there is none.
libpfm_source() {
  local suite
  mkdir -p "$1" || return 1
  for suite in $(archive_suites); do
    [[ $suite = *-backports ]] || ! libpfm_source_of "$1" "$suite" >/dev/null || break
  done
  # sort leaves .orig.tar.xz out of a version, as it does any suffix.
  find "$1" -maxdepth 1 -name 'libpfm4_*.orig.tar.*' | sort --version-sort | tail -n 1 | grep .
}
