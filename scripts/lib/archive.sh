# shellcheck shell=bash
# Fetches from any suite of the Debian or Ubuntu archive that this machine uses. The package lists
# are private, so this needs no root and leaves the machine's own sources and lists alone:
#
#   for suite in $(archive_suites); do
#     private_lists "$work/$suite" deb-src "$suite" &&
#       private_apt "$work/$suite" apt-get source --download-only --tar-only NAME && break
#   done

# Prints "ORIGIN URI CODENAME" for the machine's release. Fails if apt has no source for it.
# shellcheck disable=SC2016  # apt expands the formats
host_archive() {
  local origin codename
  command -v apt-get >/dev/null || return 1
  for origin in Debian Ubuntu; do
    apt-get indextargets --format '$(ORIGIN) $(REPO_URI) $(CODENAME) $(SUITE)' \
      "Origin: $origin" "Label: $origin" 'Component: main' |
      awk '$4 !~ /-/ && !found++ { print $1, $2, $3 } END { exit !found }' && return 0
  done
  # A fresh container has sources, but no lists that tell whose they are.
  origin=$(sed -n 's/^ID=\(debian\|ubuntu\)$/\u\1/p' /etc/os-release)
  codename=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  [ -n "$origin" ] &&
    apt-get indextargets --no-release-info --format "$origin "'$(REPO_URI) $(RELEASE)' \
      "Release: $codename" 'Component: main' | awk '!found++; END { exit !found }'
}

# Prints the suites to try, from the newest to the machine's own, or nothing. A mirror may lack any
# of them, or a file that it lists.
archive_suites() {
  local origin codename
  read -r origin _ codename < <(host_archive) || return 0
  case $origin in
    Debian) echo testing stable-backports stable "$codename" ;;
    Ubuntu) echo devel "$codename-updates" "$codename" ;;
  esac
}

# private_lists DIR deb|deb-src SUITE [ARCHITECTURE] fetches the lists of the suite's main
# component into DIR. Fails if the archive has no such suite, or its signature cannot be checked.
private_lists() {
  local folder kind=$2 suite=$3 architecture=${4:-} origin uri
  read -r origin uri _ < <(host_archive) || return 1
  mkdir -p "$1"/{lists/partial,cache/archives/partial,empty} || return 1
  folder=$(cd "$1" && pwd)
  architecture=${architecture:-$(dpkg --print-architecture)}
  : >"$folder/status"
  echo "$kind [signed-by=/usr/share/keyrings/${origin,}-archive-keyring.gpg] $uri $suite main" \
    >"$folder/sources.list"
  # The machine's proxies and mirrors still apply, but not its hooks, pins or extra indexes.
  cat >"$folder/apt.conf" <<END
#clear APT::Update;
#clear APT::Architectures;
#clear APT::Default-Release;
APT::Architecture "$architecture";
APT::Sandbox::User "$(id -un)";
APT::Update::Error-Mode "any";
Acquire::Languages "none";
Acquire::Retries::Delay::Maximum "1";
Acquire::IndexTargets::deb { DEP-11::DefaultEnabled "false"; CNF::DefaultEnabled "false";
  Contents-deb::DefaultEnabled "false"; };
Dir::Cache "$folder/cache" { pkgcache "pkgcache.bin"; srcpkgcache ""; };
Dir::Etc { SourceList "$folder/sources.list"; SourceParts "$folder/empty";
  Preferences "$folder/empty/none"; PreferencesParts "$folder/empty"; };
Dir::State { Lists "$folder/lists"; status "$folder/status"; };
END
  private_apt "$folder" apt-get -qq update
}

# private_apt DIR apt-get|apt-cache ARGUMENT... runs the tool on the lists in DIR.
private_apt() {
  local folder=$1 tool=$2
  shift 2
  "$tool" --config-file "$folder/apt.conf" "$@"
}

# enter_download_folder ARCHITECTURE moves into a temporary folder, inside the current one, that has
# the lists of the machine's own suite.
enter_download_folder() {
  local codename
  read -r _ _ codename < <(host_archive) || {
    echo "No Debian archive is known. On Debian, run apt-get update first." >&2
    return 1
  }
  download_folder=$(mktemp -d "$PWD/download.XXXXXX")
  trap 'rm -rf "$download_folder"' EXIT
  cd "$download_folder" && private_lists . deb "$codename" "$1"
}

# extract_kernel METAPACKAGE writes the kernel that it stands for to standard output.
extract_kernel() {
  local package
  package=$(private_apt "$PWD" apt-cache depends "$1" |
    awk '$1 == "Depends:" && !seen++ { print $2 }')
  private_apt "$PWD" apt-get -qq download "$package" >&2
  dpkg-deb --fsys-tarfile "$package"_*.deb | tar -xO --wildcards './boot/vmlinu[xz]-*'
}
