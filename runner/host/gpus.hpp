// GPUs as the kernel describes them. No ROCm is needed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/files.hpp"
#include "support/text.hpp"

namespace molrun::host {

// A process that holds memory on a GPU.
struct GpuUser {
  int pid = 0;
  std::string user;  // these two are empty if the process cannot be seen
  std::string command;
  std::int64_t vram_bytes = 0;
};

// One sample of a GPU's sensors: its load, used memory and power.
struct GpuReading {
  std::optional<std::int64_t> busy_percent;
  std::optional<std::int64_t> vram_used_bytes;
  std::optional<double> watts;
};

// The maker of a GPU.
enum class Vendor { amd, nvidia };

// One GPU of the machine, with its model, addresses, memory and current use. It is what ROCm or CUDA counts
// as one device: a card, or a partition of one. Unknown fields are empty.
struct Gpu {
  int index = 0;
  int ordinal = 0;  // as its vendor's runtime counts; -1 if that skips it, as it cannot be opened
  Vendor vendor = Vendor::amd;
  std::string model;
  std::string gfx;
  std::string oldest_rocm;
  std::string newest_rocm;
  std::string uuid;  // as a visibility variable may name it
  std::optional<std::int64_t> render_minor;
  std::string pci_address;  // of the card
  std::string physical_id;  // equal for the partitions of one card
  std::string xgmi_group;   // equal for GPUs that are linked directly
  std::optional<std::int64_t> numa_node;
  int partitions = 1;  // of the card, as far as they can be seen
  std::string compute_partition;
  std::string memory_partition;
  std::optional<std::int64_t> vram_bytes;
  fs::path card;       // its folder in sys/
  GpuReading reading;  // of the whole card; for a partition, without the memory
  std::vector<GpuUser> users;
};

// All GPUs of the machine, with warnings about any that could not be read.
struct GpuSurvey {
  std::vector<Gpu> gpus;  // AMD's in ROCm's order, then NVIDIA's by address
  Strings warnings;
  int hidden = 0;  // how many more the kernel hides, because this job or container was not given them
};

// `root` is where sys/ is.
GpuSurvey survey_gpus(const fs::path& root);

GpuReading read_card(const fs::path& card);

bool is_partition(const Gpu& gpu);

// Whether anyone is computing on it, with or without a lease.
bool is_in_use(const Gpu& gpu);

// The GPU's name in leases. Unlike its index, this is the same for every user and in every cgroup.
std::string unit_name(const Gpu& gpu);

// "Instinct MI100 (gfx908)"
std::string describe(const Gpu& gpu);

}  // namespace molrun::host
