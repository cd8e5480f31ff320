// The module with the GPU's kernels: finding it and a runtime for it, and building it with a machine's hipcc.
#pragma once

#include "analysis/kernels/gpu/module.hpp"
#include "host/gpus.hpp"
#include "store/tool_runner.hpp"

namespace molrun {

// The module is MOLRUN_GPU_MODULE, or the first with code for this GPU of: the user's build, the build for
// all users, and the one that came with molrun. HIP is taken from ROCM_PATH, the loader's path, or /opt.
// Fails if either is missing. It loads the runtime, but starts no GPU.
GpuCode find_gpu_code(const Gpu& gpu, const Environment& environment);

// In that version of ROCm. Without a version, the one that the environment leads to.
fs::path find_hipcc(const std::string& rocm, const Environment& environment);

// For all users if this one may write to molrun's installation. Without targets, for those of the Instinct
// GPUs that the compiler knows.
fs::path build_hip_module(const fs::path& hipcc, Strings targets, const Environment& environment,
                          ToolRunner& tools);

}  // namespace molrun
