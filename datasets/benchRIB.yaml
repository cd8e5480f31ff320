format: 1
name: benchRIB
summary: A ribosome in water, about 2.1 million atoms (Max Planck Institute for Multidisciplinary Sciences)
files: [benchRIB.tpr]
look_in: [gromacs/benchmarks]
url: https://www.mpinat.mpg.de/benchRIB.zip
sha256: 39acb014a79ed9a9ff2ad6294a2c09f9b85ea6986dfc204a3639814503eeb60a
