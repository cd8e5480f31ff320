// Grouping structures by their RMSDs, as `gmx cluster -method gromos` does (Daura and others, Angew. Chem.
// Int. Ed. 38, 236).
#pragma once

#include <span>
#include <vector>

namespace molrun::analysis {

// A cluster of similar trajectory frames, which are given by their rows in the RMSD matrix.
struct FrameCluster {
  std::vector<std::size_t> members;
  std::size_t centre = 0;  // the member whose mean RMSD from the others is least
  double spread = 0;       // that mean
};

// The structure with the most neighbours closer than the cut-off forms a cluster with them; in a tie, the
// earliest structure does. That is repeated with the remaining structures, so the largest cluster comes
// first.
std::vector<FrameCluster> find_clusters(std::span<const float> matrix, std::size_t size, float cutoff);

}  // namespace molrun::analysis
