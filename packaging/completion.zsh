#compdef molrun
# Completes molrun's command line in zsh. The words come from the completion for bash, which is installed near this file.

local script=${${(%):-%x}:A:h:h:h}/bash-completion/completions/molrun
local -a matches
matches=(${(f)"$(bash $script "${(@Q)words[1,CURRENT-1]}" "${(Q)PREFIX}")"})
compadd -a matches || _files
