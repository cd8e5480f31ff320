format: 1
name: benchPEP-h
summary: benchPEP with only bonds to hydrogen constrained (Max Planck Institute for Multidisciplinary Sciences)
files: [benchPEP-h.tpr]
look_in: [gromacs/benchmarks]
url: https://www.mpinat.mpg.de/benchPEP-h.zip
sha256: 3ca8902fd9a6cf005b266f83b57217397b4ba4af987b97dc01e04185bd098bce
