// Machines with GPUs, as folders for MOLRUN_SYSROOT.
#pragma once

#include "helpers/layers.hpp"
#include "support/files.hpp"

namespace molrun {

// The ids by which the kernel identifies a model of AMD GPU, for making up a GPU in a fake sys/ folder.
struct GpuModel {
  int target = 0;  // as the kernel writes it
  int device_id = 0;
};

inline constexpr GpuModel mi50{90006, 0x66a1};
inline constexpr GpuModel mi100{90008, 0x738c};
inline constexpr GpuModel mi355x{90500, 0x75a3};

// A made-up GPU with this index, its render node's minor 128 higher, and its card's folder.
fs::path add_gpu(const fs::path& root, int index, GpuModel model = mi100);

void add_nvidia_gpu(const fs::path& root, int index);

// One of the samples in gpus/.
void unpack_capture(const std::string& name, const fs::path& root);

// Stand-ins for /dev/kfd and so many render nodes. They are the null device; for root, copies of it that only
// this group may open.
void add_devices(const fs::path& root, int count, unsigned group = 0);

}  // namespace molrun
