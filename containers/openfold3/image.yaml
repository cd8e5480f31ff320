format: 1
name: openfold3
summary: OpenFold3 as the Pawsey centre publishes it, and from PyPI on AMD's PyTorch or conda-forge's for CPUs
variants:
  cpu:
    containerfile: cpu/Containerfile
    base: debian
    conda: [pip, python=3.12, pytorch-cpu]  # PyPI's PyTorch would bring 4 GB of CUDA
    version: "0.5.0"
    targets: [cpu]
  # Releases before 0.5 need other weights: the dataset openfold3-weights-preview2.
  rocm7.2:
    reference: quay.io/pawsey/openfold3:v0.4.5_rocm7.2.3
    version: "0.4.5"
    rocm: "7.2"
    unconfirmed: [gfx90a, gfx942, gfx950]
    preferred: true
  rocm7.2-pypi:
    containerfile: rocm/Containerfile
    base: pytorch@rocm7.2
    version: "0.5.0"
    rocm: "7.2"
    unconfirmed: [gfx90a, gfx942, gfx950]
