// The tuner's trials as steps, and what is remembered of them.
#pragma once

#include "workloads/gromacs/mdrun.hpp"

namespace molrun {

// Adds the trials that are due, each like `pattern` in what it needs. Once they are done, it reports on them,
// has the winner remembered, and returns it.
std::optional<Layout> tune_layout(const Mdrun& mdrun, const GromacsInstallation& gromacs,
                                  const WorkContext& context, const Step& pattern, Work& work);

// For this system, hardware and software, and the same wishes of the user's.
std::optional<Layout> remembered_layout(const Mdrun& mdrun, const GromacsInstallation& gromacs,
                                        const WorkContext& context);

}  // namespace molrun
