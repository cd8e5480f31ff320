format: 1
name: gromacs
summary: Debian's GROMACS 2022.5, for CPUs
containerfile: Containerfile
base: debian
targets: [cpu]
