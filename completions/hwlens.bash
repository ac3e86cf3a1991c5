# shellcheck shell=bash
# Completion for bash. Commands and options come from --help, so they are never out of date.

_hwlens_candidates() {
  local program=$1 word=$2 previous=$3 commands
  commands=$("$program" --help | sed -nE 's/^  ([a-z0-9]+( [a-z-]+)?)  .*/\1/p')
  local command=("${COMP_WORDS[1]}")
  grep -qxF -- "${command[0]}" <<<"$commands" || command+=("${COMP_WORDS[2]}")

  if [ "$COMP_CWORD" = 1 ]; then
    cut -d' ' -f1 <<<"$commands"
  elif [ "$COMP_CWORD" = "${#command[@]}" ]; then
    awk -v first="${command[0]}" '$1 == first { print $2 }' <<<"$commands"
  elif [[ $word == -* ]]; then
    "$program" "${command[@]}" --help | grep -oE -- '--[a-z][a-z0-9-]+' | sort -u
  elif [ "$previous" = --source ]; then
    echo hardware timer page-faults
  elif [ "$previous" = --format ]; then
    "$program" "${command[@]}" --help | grep -m1 -e '--format' |
      grep -owE 'text|jsonl?|csv|html|prometheus|pprof|folded'
  fi
}

_hwlens() {
  mapfile -t COMPREPLY < <(compgen -W "$(_hwlens_candidates "$@" 2>/dev/null)" -- "$2")
}

complete -o default -F _hwlens hwlens
