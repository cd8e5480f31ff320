// The variables by which a user, or Slurm, hides GPUs from programs.
#pragma once

#include <vector>

#include "host/gpus.hpp"
#include "support/command.hpp"

namespace molrun::host {

// Each of these renumbers what the one before it has left, so a step must get no more than one.
inline Strings visibility_variables() {
  return {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"};
}

// What an image or a module may have set that would overrule molrun's choice of GPUs, or its OMP_NUM_THREADS.
// It leaves out the thread counts in `wanted`.
Strings overruling_variables(const Environment& wanted);

// The GPUs that a program would see under these variables.
std::vector<Gpu> visible_gpus(const std::vector<Gpu>& all, const Environment& environment);

// The variables that show a program on the host these GPUs, and no others.
Environment showing_only(const std::vector<Gpu>& gpus);

}  // namespace molrun::host
