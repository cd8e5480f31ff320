// What gromacs-md makes of its production run.
#pragma once

#include "workloads/gromacs/run_input.hpp"
#include "workloads/gromacs/step_sequence.hpp"

namespace molrun::workloads {

inline constexpr const char* production_tpr = "md/md.tpr";

// Adds the steps that plot its energies and motion and write the solute's trajectory, and sums them up.
void add_md_analysis(StepSequence& steps, const RunInput& input);

}  // namespace molrun::workloads
