// Recognising a cluster by its Slurm partitions, where its host names say nothing.
#pragma once

#include <optional>

#include "plan/world.hpp"

namespace molrun::commands {

// The one profile whose `partitions` this cluster has, and whose `shared` folders are on this machine. If the
// user has chosen a partition, only that one counts. Slurm is asked only if some profile could match, and is
// given a few seconds to answer.
std::optional<catalog::Site> site_of_cluster(const std::string& chosen_partition, const plan::World& world);

}  // namespace molrun::commands
