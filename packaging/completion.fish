# Completes molrun's command line in fish. The words come from the completion for bash, which is installed near this file.

set -l script (dirname (realpath (status filename)))/../../bash-completion/completions/molrun

function __molrun_has_matches --inherit-variable script
    set -l word (commandline -ct | string unescape)
    set -g __molrun_matches (bash $script (commandline -opc) "$word")
    set -q __molrun_matches[1]
end

complete --command molrun --condition __molrun_has_matches --no-files --arguments '$__molrun_matches'
