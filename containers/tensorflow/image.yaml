format: 1
name: tensorflow
summary: AMD's builds of TensorFlow for its GPUs, and TensorFlow's own for NVIDIA's and for CPUs
variants:
  cpu:
    reference: docker.io/tensorflow/tensorflow:2.17.0
    targets: [cpu]
  rocm5.7:
    reference: docker.io/rocm/tensorflow:rocm5.7-tf2.13-dev
    rocm: "5.7"
    targets: [gfx900, gfx906, gfx908, gfx90a]
    unconfirmed: [gfx1030]
  rocm6.3:
    reference: docker.io/rocm/tensorflow:rocm6.3.3-py3.12-tf2.17-dev
    rocm: "6.3"
    targets: [gfx908, gfx90a, gfx942]
    unconfirmed: [gfx1030, gfx1100]
  rocm7.2:
    reference: docker.io/rocm/tensorflow:rocm7.2-py3.12-tf2.20-dev
    rocm: "7.2"
    targets: [gfx90a, gfx942, gfx950]
    unconfirmed: [gfx908, gfx1030, gfx1100, gfx1101, gfx1200, gfx1201]
  cuda:
    reference: docker.io/tensorflow/tensorflow:2.17.0-gpu
    targets: [nvidia]
