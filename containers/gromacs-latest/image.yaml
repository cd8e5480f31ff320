format: 1
name: gromacs-latest
summary: The GROMACS of Debian 14, 2026 or later, for CPUs
containerfile: ../gromacs/Containerfile
base: debian-testing
targets: [cpu]
