# shellcheck shell=bash
# How the scripts configure and build.

# configure ROOT FOLDER [OPTION...]; a folder that was set up by hand keeps its generator.
configure() {
  local root=$1 folder=$2
  shift 2
  CMAKE_GENERATOR=$(command -v ninja >/dev/null && echo Ninja || echo "Unix Makefiles") \
    cmake -S "$root" -B "$root/$folder" --log-level=WARNING "$@" >/dev/null
}

# Shows the build's output only on a terminal, where it is one line, or when it fails.
compile() {
  local output
  if [ -t 1 ]; then
    cmake --build "$@" --parallel "$(nproc)"
  elif ! output=$(cmake --build "$@" --parallel "$(nproc)" 2>&1); then
    printf '%s\n' "$output" >&2
    return 1
  fi
}
