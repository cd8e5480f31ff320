// The device files through which a program reaches its GPUs, and whether this user may open them.
#pragma once

#include <set>
#include <vector>

#include "host/gpus.hpp"
#include "support/error.hpp"

namespace molrun::host {

// A device file to pass into a container.
struct Device {
  fs::path source;  // on the host; below the system root, if that has a dev/ of its own
  fs::path target;  // in the container
};

// The device files and groups that a container needs for some GPUs, and any that are missing or not
// permitted.
struct Devices {
  std::vector<Device> files;
  Strings cdi_names;              // NVIDIA's GPUs are passed by these names (Container Device Interface)
  std::set<unsigned> groups;      // of the files, apart from root's
  bool needs_own_groups = false;  // only a supplementary group lets this user open one of them
  std::vector<Problem> missing;
  std::vector<Problem> denied;
};

Devices devices_of(const std::vector<Gpu>& gpus, const fs::path& root);

// Whether a description of NVIDIA's GPUs for containers is installed.
bool has_cdi_spec(const fs::path& root);

std::vector<unsigned> supplementary_groups();

}  // namespace molrun::host
