// Problems for the kernels whose answers follow from geometry and counting, and need no computer.
#pragma once

#include "analysis/kernels/kernels.hpp"

namespace molrun::analysis {

// Runs every kernel, and fails with the first answer that is wrong.
void require_known_answers(Kernels& kernels);

}  // namespace molrun::analysis
