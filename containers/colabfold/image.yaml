format: 1
name: colabfold
summary: ColabFold, as the Pawsey centre publishes it for AMD's GPUs, and from PyPI for CPUs
variants:
  cpu:
    containerfile: Containerfile
    base: debian
    version: "1.6.3"
    targets: [cpu]
  rocm7.0:
    reference: quay.io/pawsey/colabfold:1.6.1_rocm7.0.2
    version: "1.6.1"
    rocm: "7.0"
    targets: [gfx908, gfx90a, gfx942, gfx950]
