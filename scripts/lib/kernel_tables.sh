# shellcheck shell=bash
# Finds the newest kernel source that can be had, and keeps its event tables. Needs archive.sh.

# Prints "PACKAGE VERSION" for each kernel source package that `COMMAND...`, an apt-cache, knows.
kernel_packages() {
  "$@" show --no-all-versions '^linux-source-[0-9][0-9.]*$' 2>/dev/null |
    awk '$1 == "Package:" { name = $2 } $1 == "Version:" { print name, $2 }'
}

# Prints "PACKAGE VERSION PLACE" for what is in CACHE, in the machine's lists and in each suite.
kernel_candidates() {
  local cache=$1 folder suite
  for folder in "$cache"/linux-source-*_*; do
    folder=${folder##*/}
    [ ! -d "$cache/$folder" ] || echo "${folder%%_*} ${folder#*_} cache"
  done
  command -v apt-cache >/dev/null || return 0
  kernel_packages apt-cache | sed 's/$/ host/' &
  for suite in $(archive_suites); do
    private_lists "$cache/lists/$suite" deb "$suite" 2>/dev/null &&
      kernel_packages private_apt "$cache/lists/$suite" apt-cache | sed "s/\$/ $suite/" &
  done
  wait
}

# kernel_tarball CACHE WORK PACKAGE PLACE prints the path of the package's tarball, which is fetched
# into WORK unless it is installed.
kernel_tarball() {
  local cache=$1 work=$2 package=$3 place=$4 tarball apt=(apt-get -o "APT::Sandbox::User=$(id -un)")
  for tarball in "/usr/src/$package.tar".* "/usr/src/$package/$package.tar".*; do
    [ ! -f "$tarball" ] || { echo "$tarball" && return 0; }
  done
  [ "$place" = host ] || apt=(private_apt "$cache/lists/$place" apt-get)
  echo "Fetching $package for its event tables" >&2
  (cd "$work" && "${apt[@]}" download -qq "$package") >&2 &&
    dpkg-deb --extract "$work/$package"_*.deb "$work/package" &&
    find "$work/package" -type f -name "$package.tar.*" -print -quit | grep .
}

# unpack_kernel_tables CACHE PACKAGE PLACE DESTINATION. The sources are large, so only the tables
# are kept.
unpack_kernel_tables() (
  work=$(mktemp -d "$1/fetch.XXXXXX") || exit 1
  trap 'rm -rf "$work"' EXIT
  tarball=$(kernel_tarball "$1" "$work" "$2" "$3") && mkdir "$work/tables" &&
    XZ_DEFAULTS=--threads=0 tar --extract --no-same-owner --file "$tarball" \
      --directory "$work/tables" --wildcards '*/tools/perf/pmu-events/arch/*' &&
    { mv -T "$work/tables" "$4" || [ -d "$4" ]; }
)

# kernel_tables CACHE [SERIES] prints the folder of the newest tables, or of the newest of a series
# such as 6.12. CACHE is an absolute path. Fails if there are none.
kernel_tables() {
  local cache=$1 series=${2:-} package version place tables
  mkdir -p "$cache" || return 1
  while read -r -u 3 package version place; do
    [[ -z $series || $package. = "linux-source-$series."* ]] || continue
    tables=$cache/${package}_$version
    if [ -d "$tables" ] || unpack_kernel_tables "$cache" "$package" "$place" "$tables"; then
      echo "$tables"
      return 0
    fi
    echo "$package $version could not be fetched." >&2
  done 3< <(kernel_candidates "$cache" | sort --key=1,1Vr --key=2,2Vr)
  return 1
}
