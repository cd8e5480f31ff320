format: 1
name: boltz
summary: Boltz-2 from PyPI, on AMD's PyTorch or conda-forge's for CPUs, and as the Pawsey centre publishes it
variants:
  cpu:
    containerfile: cpu/Containerfile
    base: debian
    conda: [numpy=1.26, pip, python=3.12, pytorch-cpu]  # PyPI's PyTorch would bring 4 GB of CUDA
    version: "2.2.1"
    targets: [cpu]
  rocm6.3:
    reference: quay.io/pawsey/boltz2:v2.0.3
    version: "2.0.3"
    rocm: "6.3"
    unconfirmed: [gfx90a]
  rocm7.2:
    containerfile: rocm/Containerfile
    base: pytorch@rocm7.2
    version: "2.2.1"
    rocm: "7.2"
    targets: [gfx950]
    unconfirmed: [gfx908, gfx90a, gfx942]
