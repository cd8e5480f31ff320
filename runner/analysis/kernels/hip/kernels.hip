// The GPU's module: device code alone, which includes no header of the system's.
#include "analysis/kernels/hip/matrix_kernels.hpp"
#include "analysis/kernels/hip/pair_kernels.hpp"
