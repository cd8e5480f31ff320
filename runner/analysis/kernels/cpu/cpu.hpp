// The kernels on the CPU, built for several instruction sets.
#pragma once

#include <memory>

#include "analysis/kernels/kernels.hpp"

namespace molrun::analysis {

// One for each instruction set that this processor has, the fastest first. There is at least one.
std::vector<std::unique_ptr<Kernels>> cpu_kernels(int threads);

}  // namespace molrun::analysis
