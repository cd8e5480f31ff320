#!/bin/sh
# Usage: choose_termini.sh gmx pdb2gmx OPTION...
# Runs pdb2gmx -ter, and answers its questions: no terminus for a cap, and otherwise the usual one. It has to
# read them, since the numbers of the answers differ between force fields and between residues.
set -eu
rm -f questions answers
mkfifo questions answers
stdbuf -oL "$@" -ter >questions <answers &
pdb2gmx=$!
exec 3<questions 4>answers
rm questions answers

while IFS= read -r line <&3; do
  printf '%s\n' "$line"
  case $line in
    "Select "*" for "*)
      answer=
      case ${line##* for } in
        ACE-* | NME-* | CT3-* | NAC-* | NH2-*) kind=cap ;;
        [ACGU]-* | [DR][ACGTU]-*) kind=nucleotide ;;
        *) kind=amino_acid ;;
      esac
      ;;
    [\ 0-9][0-9]": "*)
      case "${kind-} ${line#*: }" in
        *ZWITTERION*) ;;
        "cap None" | "nucleotide "[35]TER | "nucleotide "[35]"'" | "amino_acid "*NH3+ | "amino_acid "*NH2+ | "amino_acid "*COO-)
          answer=${answer:-${line%%:*}}
          ;;
      esac
      case $line in *": None") echo "${answer:-0}" >&4 ;; esac # the last of each list
      ;;
  esac
done
wait "$pdb2gmx"
