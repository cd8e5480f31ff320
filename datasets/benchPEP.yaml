format: 1
name: benchPEP
summary: Peptides in water, 12,495,503 atoms (Max Planck Institute for Multidisciplinary Sciences)
files: [benchPEP.tpr]
look_in: [gromacs/benchmarks]
url: https://www.mpinat.mpg.de/benchPEP.zip
sha256: f11745201dbb9e6a29a39cb016ee8123f6b0f519b250c94660f0a9623e497b22
