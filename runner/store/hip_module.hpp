// The module with the GPU's kernels: finding it and a runtime for it, and building it with a machine's hipcc.
#pragma once

#include "analysis/kernels/gpu/module.hpp"
#include "host/gpus.hpp"
#include "store/tool_runner.hpp"

namespace molrun::store {

// The module is MOLRUN_GPU_MODULE, or the first with code for this GPU of: the user's build, the build for
// all users, and the one that came with molrun. HIP is taken from ROCM_PATH, the loader's path, or /opt.
// Fails if either is missing. It loads the runtime, but starts no GPU.
analysis::GpuCode find_gpu_code(const host::Gpu& gpu, const Environment& environment);

// Finds hipcc in this version of ROCm or, if `rocm` is empty, through the environment.
fs::path find_hipcc(const std::string& rocm, const Environment& environment);

// Builds the module, for all users if this user may write to molrun's installation. If `targets` is empty, it
// builds for every Instinct GPU that the compiler knows.
fs::path build_hip_module(const fs::path& hipcc, Strings targets, const Environment& environment,
                          ToolRunner& tools);

}  // namespace molrun::store
