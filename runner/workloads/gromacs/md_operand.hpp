// What gromacs-prepare and gromacs-md are given to start from.
#pragma once

#include "plan/request.hpp"

namespace molrun::workloads {

// Sets the parameters that the files and folders stand for, refuses those that would then have no effect, and
// makes replicas a sweep over the seed.
void read_md_operands(const Strings& operands, plan::Request& request);

// The same for gromacs-prepare, which takes no .tpr file.
void read_preparation_operands(const Strings& operands, plan::Request& request);

// Whether the user has set the parameter, or sweeps it.
bool is_given(const plan::Request& asked, const std::string& name);

}  // namespace molrun::workloads
