// The hardware, and how much of it this process may use.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "support/files.hpp"

namespace molrun::host {

// The name, the operating system, the CPUs and the memory of a machine.
struct Machine {
  std::string host;
  std::string os;
  std::string kernel;
  std::string cpu_model;
  int cpus = 1;         // logical CPUs that are online
  int usable_cpus = 1;  // of those, what the affinity mask and the cgroup's quota leave
  std::uint64_t memory_bytes = 0;
};

Machine read_machine();

// The machine's current CPU load and free memory.
struct Load {
  double busy_cpus = 0;         // the load average of the last minute
  std::int64_t free_bytes = 0;  // counting caches that can be dropped
};

Load read_load();

// The memory that this process can still take, within its job's limits.
std::uint64_t usable_bytes();

std::string host_name();

// The tightest CPU quota on a cgroup or its ancestors, rounded down to whole CPUs but at least one.
// `membership` is the text of /proc/self/cgroup, and `root` is where cgroups are mounted.
std::optional<int> cgroup_cpu_quota(const std::string& membership, const fs::path& root);
std::optional<std::int64_t> cgroup_free_bytes(const std::string& membership, const fs::path& root);

}  // namespace molrun::host
