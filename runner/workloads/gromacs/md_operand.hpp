// What gromacs-md is given to start from.
#pragma once

#include "plan/request.hpp"

namespace molrun::workloads {

// Sets the parameter `structure` or `tpr`, and refuses those that would then have no effect.
void read_md_operand(const Strings& operands, plan::Request& request);

}  // namespace molrun::workloads
