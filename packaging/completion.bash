# Completes molrun's commands, options, and names from its catalog. It asks molrun for them all.
#
# Bash sources this file. The completions for zsh and fish run it as a script, with the words of the command line as
# its arguments, and it prints what the last word may become. Where nothing fits, each shell offers file names.

# The first words of the lines that a help lists under "Commands:" or "Analyses:".
_molrun_subcommands() { "$@" --help 2>/dev/null | sed -nE '/^(Commands|Analyses):/,/^$/ s/^  ([a-z-]+) .*/\1/p'; }

_molrun_options() { "$@" --help 2>/dev/null | sed -nE 's/^  (-[a-z], )?(--[a-z0-9_-]+).*/\2/p'; }

# _molrun_names PROGRAM KIND...: from JSON, since the table does not show where a name with spaces ends.
_molrun_names() {
  local kind
  for kind in "${@:2}"; do
    "$1" list "$kind" --json 2>/dev/null | sed -nE 's/^ *"(name|id)": "(.*)",?$/\2/; T; s/\\(["\\])/\1/g; p'
  done
}

# _molrun_words PROGRAM WORD...: all that may stand in the place of the last word.
_molrun_words() {
  local program=${1/#\~\//$HOME/} command=$2 position=$(($# - 1)) word=${*: -1} previous=${*: -2:1} earlier
  for earlier in "${@:2:position-1}"; do
    [[ $earlier != -- ]] || return 0 # the rest is for the user's own program
  done
  if ((position == 1)); then
    _molrun_subcommands "$program"
  elif [[ $word == -* ]]; then
    local operand=()
    if ((position > 2)) && [[ $command =~ ^(run|plan|prepare|analyze)$ && $3 != -* ]]; then
      operand=("${3/#\~\//$HOME/}")
    fi
    _molrun_options "$program" "$command" "${operand[@]}"
  elif [[ $previous == --site || $previous == --image ]]; then
    _molrun_names "$program" "${previous#--}s"
  elif ((position == 2)); then
    case $command in
      run | plan | prepare) _molrun_names "$program" recipes ;;
      exec) _molrun_names "$program" images ;;
      show) _molrun_names "$program" recipes images datasets sites ;;
      status | logs | cancel | resume | extend | reproduce | report | export)
        echo last
        _molrun_names "$program" runs
        ;;
      analyze) _molrun_subcommands "$program" analyze ;;
      list) printf '%s\n' recipes images datasets sites runs ;;
      remove) printf '%s\n' image dataset ;;
    esac
  elif ((position == 3)) && [[ $command =~ ^(show|remove)$ ]]; then
    _molrun_names "$program" "${previous}s"
  fi
}

# Those of _molrun_words that start with the last word. Not by compgen, which would expand a name that holds $(...).
_molrun_matches() {
  local candidate
  while IFS= read -r candidate; do
    [[ $candidate != "${*: -1}"* ]] || printf '%s\n' "$candidate"
  done < <(_molrun_words "$@")
}

_molrun() {
  local word words=()
  for word in "${COMP_WORDS[@]:0:COMP_CWORD+1}"; do
    # shellcheck disable=SC2162  # read is here to take the backslashes out
    IFS= read word <<<"$word"
    words+=("$word")
  done
  COMPREPLY=()
  while IFS= read -r word; do
    COMPREPLY+=("$(printf %q "$word")")
  done < <(_molrun_matches "${words[@]}")
}

if [[ ${BASH_SOURCE[0]} == "$0" ]]; then
  _molrun_matches "$@"
else
  complete -o default -F _molrun molrun
fi
