// What is known of each model of AMD GPU, from amd_gpus.txt.
#pragma once

#include <string>

#include "host/gpus.hpp"
#include "support/command.hpp"

namespace molrun::host {

// Fills in the model and its range of ROCm versions, and the target if the kernel gave none.
void identify(Gpu& gpu, const std::string& pci_device_id);

// A GPU that is not in this machine. `name` is such as MI100 or gfx908.
Gpu gpu_of_model(const std::string& name);

// The model that one of these words names, in any case, as a GRES type or a node's feature may; or nothing.
std::string model_among(const Strings& labels);

// The variables that AMD's guides set for programs on this GPU.
Environment variables_for(const Gpu& gpu);

// How many partitions the GPU's card should have; 0 if that is unknown.
int expected_partitions(const Gpu& gpu);

// True also where the version or the range is unknown.
bool supports_rocm(const Gpu& gpu, const std::string& version);

// "ROCm up to 5.7", "ROCm from 7.0"
std::string describe_rocm_range(const Gpu& gpu);

}  // namespace molrun::host
