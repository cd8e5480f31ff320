#!/bin/sh
# Prints how the GROMACS program $1 (gmx or gmx_mpi) on PATH was built. Fails if there is none.
program=$(command -v "$1") || exit 1
program=$(readlink -f "$program")
OMPI_MCA_ess_singleton_isolated=1 timeout 20 "$program" -quiet --version 2>/dev/null && exit

# A login node may lack the nodes' processor or their ROCm, so that the program does not start here.
# Its files still name the GPU's runtime and the targets that it was compiled for.
LC_ALL=C grep -aohsE 'libamdhip64|libacpp-rt|libhipSYCL-rt|libsycl|(amdhsa--|offload-arch=|hip:|amd_gpu_)gfx[0-9a-fgx,]+' \
  "$program" "${program%/*}"/../lib*/libgromacs"${1#gmx}".so | sort -u
