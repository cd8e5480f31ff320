// What a simulation that has not ended has to show.
#pragma once

#include "execution/record.hpp"
#include "plan/world.hpp"

namespace molrun::commands {

// For each unfinished step of the run and its child runs that is a simulation by GROMACS, adds the energies
// and the RMSD of the frames that it has written. Nothing in the run's folder is changed.
void add_results_so_far(report::Document& document, const execution::Record& record,
                        const plan::World& world);

}  // namespace molrun::commands
