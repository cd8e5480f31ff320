// The time and the memory of `molrun analyze fold` on a large prediction.
#pragma once

#include "support/table.hpp"

namespace molrun {

// 25 models of 5,000 residues, in the formats of several engines.
Table fold_scale_table();

}  // namespace molrun
