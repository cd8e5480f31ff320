// AMD GPUs as the kernel describes them. No ROCm is needed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/files.hpp"
#include "support/text.hpp"

namespace molrun {

struct GpuUser {
  int pid = 0;
  std::string user;  // these two are empty if the process cannot be seen
  std::string command;
  std::int64_t vram_bytes = 0;
};

// What ROCm counts as one device: a card, or a partition of one. What is unknown is empty.
struct Gpu {
  int index = 0;
  std::string model;
  std::string gfx;
  std::optional<std::int64_t> render_minor;
  std::string pci_address;  // of the card
  std::string physical_id;  // equal for the partitions of one card
  std::string xgmi_group;   // equal for GPUs that are linked directly
  int partitions = 1;       // of the card, as far as they can be seen
  std::string compute_partition;
  std::string memory_partition;
  std::optional<std::int64_t> vram_bytes;
  std::optional<std::int64_t> vram_used_bytes;
  std::optional<std::int64_t> busy_percent;  // these two are of the whole card
  std::optional<double> watts;
  std::vector<GpuUser> users;
};

struct GpuSurvey {
  std::vector<Gpu> gpus;  // in ROCm's order
  Strings warnings;
};

// `root` is where sys/ is.
GpuSurvey survey_gpus(const fs::path& root);

// "gfx90a" for 90010.
std::string gfx_name(std::int64_t target_version);

}  // namespace molrun
