# Completes molrun's commands, options, and names from its catalog, in bash. It asks molrun for them all.

# The first words of the lines that a help lists under "Commands:" or "Analyses:".
_molrun_subcommands() { "$@" --help 2>/dev/null | sed -nE '/^(Commands|Analyses):/,/^$/ s/^  ([a-z-]+) .*/\1/p'; }

_molrun_options() { "$@" --help 2>/dev/null | sed -nE 's/^  (-[a-z], )?(--[a-z0-9_-]+).*/\2/p'; }

# _molrun_names PROGRAM KIND...
_molrun_names() {
  local kind
  for kind in "${@:2}"; do "$1" list "$kind" 2>/dev/null | sed -nE '1d; /^$/q; s/^ *([^ ]+).*/\1/p'; done
}

_molrun_words() {
  local program=${COMP_WORDS[0]/#~/$HOME} command=${COMP_WORDS[1]} word=$1 previous=$2
  if ((COMP_CWORD == 1)); then
    _molrun_subcommands "$program"
  elif [[ $word == -* ]]; then
    local operand=()
    if ((COMP_CWORD > 2)) && [[ $command =~ ^(run|plan|prepare|analyze)$ && ${COMP_WORDS[2]} != -* ]]; then
      operand=("${COMP_WORDS[2]}")
    fi
    _molrun_options "$program" "$command" "${operand[@]}"
  elif [[ $previous == --site || $previous == --image ]]; then
    _molrun_names "$program" "${previous#--}s"
  elif ((COMP_CWORD == 2)); then
    case $command in
      run | plan | prepare) _molrun_names "$program" recipes ;;
      exec) _molrun_names "$program" images ;;
      show) _molrun_names "$program" recipes images datasets sites ;;
      status | logs | cancel | resume | reproduce | report)
        echo last
        "$program" list runs --json 2>/dev/null | sed -nE 's/^ *"id": "(.*)",?$/\1/p'
        ;;
      analyze) _molrun_subcommands "$program" analyze ;;
      list) printf '%s\n' recipes images datasets sites runs ;;
      remove) printf '%s\n' image dataset ;;
    esac
  elif ((COMP_CWORD == 3)) && [[ $command =~ ^(show|remove)$ ]]; then
    _molrun_names "$program" "${previous}s"
  fi
}

# Not by compgen, which would expand a name that holds $(...).
_molrun() {
  local word=${COMP_WORDS[COMP_CWORD]} candidate
  COMPREPLY=()
  while read -r candidate; do
    [[ $candidate != "$word"* ]] || COMPREPLY+=("$(printf %q "$candidate")")
  done < <(_molrun_words "$word" "${COMP_WORDS[COMP_CWORD - 1]}")
}

complete -o default -F _molrun molrun
