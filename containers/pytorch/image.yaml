format: 1
name: pytorch
summary: AMD's builds of PyTorch for its GPUs, PyTorch's own for NVIDIA's, and Debian's for CPUs
variants:
  cpu:
    containerfile: Containerfile
    base: debian
    targets: [cpu]
  rocm5.7:
    reference: docker.io/rocm/pytorch:rocm5.7_ubuntu22.04_py3.10_pytorch_2.0.1
    rocm: "5.7"
    targets: [gfx900, gfx906, gfx908, gfx90a, gfx1030, gfx1100]
  rocm6.3:
    reference: docker.io/rocm/pytorch:rocm6.3.3_ubuntu24.04_py3.12_pytorch_release_2.4.0
    rocm: "6.3"
    targets: [gfx908, gfx90a, gfx942, gfx1030, gfx1100, gfx1101]
  rocm7.2:
    reference: docker.io/rocm/pytorch:rocm7.2_ubuntu24.04_py3.12_pytorch_release_2.9.1
    rocm: "7.2"
    targets: [gfx908, gfx90a, gfx942, gfx950, gfx1030, gfx1100, gfx1101]
    unconfirmed: [gfx1200, gfx1201]
  cuda:
    reference: docker.io/pytorch/pytorch:2.6.0-cuda12.4-cudnn9-runtime
    targets: [nvidia]
