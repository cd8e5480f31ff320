format: 1
name: benchMEM
summary: A protein in a membrane, 81,743 atoms (Max Planck Institute for Multidisciplinary Sciences)
files: [benchMEM.tpr]
look_in: [gromacs/benchmarks]
url: https://www.mpinat.mpg.de/benchMEM.zip
sha256: 3c1c8cd4f274d532f48c4668e1490d389486850d6b3b258dfad4581aa11380a4
