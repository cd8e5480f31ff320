// What the gmx tools print, for a .tpr file that only a newer GROMACS can read.
#pragma once

#include "analysis/trajectory/topology.hpp"
#include "support/files.hpp"

namespace molrun::analysis {

// The output of `gmx dump -s`.
Topology read_gmx_dump(const fs::path& file);

// A named group of atoms in a GROMACS index file.
struct IndexGroup {
  std::string name;
  AtomList atoms;
};

// What `gmx select -on` writes.
std::vector<IndexGroup> read_index_groups(const fs::path& file);

}  // namespace molrun::analysis
