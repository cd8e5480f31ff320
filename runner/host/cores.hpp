// The processor's cores, as far as this process may use them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace molrun::host {

// A physical core of the processor.
struct Core {
  std::string name;       // its name in leases
  std::vector<int> cpus;  // its hardware threads
  std::optional<std::int64_t> numa_node;
};

// The CPUs of the affinity mask.
std::vector<int> allowed_cpus();

// `root` is where sys/ is. Where that does not tell, each CPU counts as a core.
std::vector<Core> cores_of(const std::vector<int>& cpus, const fs::path& root);

// "0-3,8"
std::string format_ranges(std::vector<int> cpus);

}  // namespace molrun::host
