format: 1
name: gromacs
summary: GROMACS from conda-forge or Debian for CPUs, and from AMD, NVIDIA or conda-forge for GPUs
variants:
  cpu:
    containerfile: cpu/Containerfile
    base: debian
    version: "2022.5"
    targets: [cpu]
  cpu-2026:  # it has a build for each of SSE2, AVX and AVX2, and chooses among them as it starts
    base: debian
    conda: ['gromacs=2026.*=nompi_h*']
    version: "2026"
    targets: [cpu]
    preferred: true
    lacks: [gmx_d, gmx_mpi, gmx_mpi_d, mpirun, /usr/bin/gmx, /usr/share/gromacs]
  hip:
    reference: docker.io/amdih/gromacs:2022.3.amd1_174
    version: "2022.3"
    targets: [gfx908, gfx90a]
    programs: {gmx: /usr/local/gromacs/bin/gmx}
  opencl:
    containerfile: opencl/Containerfile
    base: docker.io/rocm/dev-ubuntu-24.04:7.2
    conda: ['gromacs>=2026=nompi_h*']
    rocm: "7.2"
    unconfirmed: [gfx908, gfx90a, gfx942, gfx950]
    caveat: &slower uses OpenCL, and so is slower than a build for HIP or SYCL; the manual's page on GROMACS shows how to get one
  opencl-rocm5.7:
    containerfile: opencl/Containerfile
    base: docker.io/rocm/dev-ubuntu-22.04:5.7.1
    conda: ['gromacs>=2026=nompi_h*']
    rocm: "5.7"
    unconfirmed: [gfx900, gfx906]
    caveat: *slower
  cuda:
    reference: nvcr.io/hpc/gromacs:2023.2
    version: "2023.2"
    targets: [nvidia]
    programs: {gmx: /usr/local/gromacs/avx2_256/bin/gmx}
