// The kernels on a GPU. The driver cuts the work into pieces that fit the GPU's memory, and launches them.
#pragma once

#include <memory>

#include "analysis/kernels/gpu/module.hpp"
#include "analysis/kernels/kernels.hpp"

namespace molrun::analysis {

// On the first GPU that the runtime sees, using at most `most_bytes` of its memory. Fails if there is none.
std::unique_ptr<Kernels> gpu_kernels(const GpuCode& code, int threads, std::size_t most_bytes = SIZE_MAX);

}  // namespace molrun::analysis
