// A module is a file of compiled kernels: for AMD's GPUs a Clang offload bundle, and for NVIDIA's PTX.
#pragma once

#include "support/files.hpp"
#include "support/text.hpp"

namespace molrun::analysis {

// The interface through which a GPU is driven: HIP for AMD's, and CUDA for NVIDIA's.
enum class GpuApi { hip, cuda };

// The runtime library and the file of compiled kernels that suit one GPU.
struct GpuCode {
  GpuApi api = GpuApi::hip;
  fs::path runtime;  // libamdhip64 or libcuda
  fs::path module;
};

// The GPUs that a bundle has code for, such as gfx90a. Fails unless the file is a whole bundle.
Strings targets_in(const fs::path& module);

}  // namespace molrun::analysis
