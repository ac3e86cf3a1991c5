#compdef hwlens
# Completion for zsh. Commands and options come from --help, so they are never out of date.

local -a commands command
commands=(${(f)"$($words[1] --help | sed -nE 's/^  ([a-z0-9]+( [a-z-]+)?)  .*/\1/p')"})
command=($words[2])
(( $commands[(Ie)$words[2]] )) || command+=("$words[3]")

if (( CURRENT == 2 )); then
  compadd -- ${commands%% *}
elif (( CURRENT == $#command + 1 )); then
  compadd -- ${${(M)commands:#$words[2] *}#* }
elif [[ $PREFIX == -* ]]; then
  compadd -- $($words[1] $command --help 2>/dev/null | grep -oE -- '--[a-z][a-z0-9-]+')
else
  _files
fi
