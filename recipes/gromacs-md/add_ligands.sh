#!/bin/sh
# Usage: add_ligands.sh NAME COUNT...
# Makes complex.gro and complex.top in system/ from pdb2gmx's files and those in ligands/. The ligands go before
# any crystal water, since genion needs all water in one block.
set -eu
cd system

atoms_of() { sed '1,2d;$d' "$1"; }

water='^.{5}(HOH|SOL) '
molecules=
atoms_of protein.gro | sed -E "/$water/d" >atoms.tmp
while [ $# -gt 0 ]; do
  atoms_of "ligands/$1.gro" >>atoms.tmp
  molecules="$molecules$1 $2\\n"
  shift 2
done
atoms_of protein.gro | sed -En "/$water/p" >>atoms.tmp
{
  echo Complex
  wc -l <atoms.tmp
  cat atoms.tmp
  tail -n 1 protein.gro
} >complex.gro
rm atoms.tmp

awk -v molecules="$molecules" '
  $1 == "SOL" { printf "%s", molecules; molecules = "" }
  { print }
  /^#include .*forcefield\.itp/ { print "#include \"ligands.itp\"" }
  END { printf "%s", molecules }' protein.top >complex.top
