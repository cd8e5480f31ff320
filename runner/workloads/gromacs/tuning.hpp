// Runs the tuner's trials as steps, and caches the winning layout.
#pragma once

#include "workloads/gromacs/mdrun.hpp"

namespace molrun::workloads {

// Adds a step for each trial up to the first that has not run, with the dependencies and inputs of `pattern`.
// Once all have run, it adds the report section, caches the winner, and returns it.
std::optional<Layout> tune_layout(const Mdrun& mdrun, const GromacsInstallation& gromacs,
                                  const plan::WorkContext& context, const plan::Step& pattern,
                                  plan::Work& work);

// The cached winner of an earlier tuning with the same system, hardware, software and user options.
std::optional<Layout> remembered_layout(const Mdrun& mdrun, const GromacsInstallation& gromacs,
                                        const plan::WorkContext& context);

}  // namespace molrun::workloads
