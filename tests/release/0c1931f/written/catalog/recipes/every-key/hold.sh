# Writes a checkpoint when it is stopped, and ends at once if it finds one.
[ -e checkpoint ] && exit
trap 'echo saved > checkpoint; exit 1' TERM
touch started
while :; do sleep 0.1; done
