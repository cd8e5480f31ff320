format: 1
name: gromacs-latest
summary: GROMACS 2026 or later from conda-forge, for CPUs
base: debian
conda: ['gromacs>=2026=nompi_h*']
targets: [cpu]
