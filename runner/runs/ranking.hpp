// One ranking of the targets of all points of a sweep.
#pragma once

#include "execution/record.hpp"

namespace molrun::runs {

// Empty unless the points have rankings; see plan::ranking_title.
Table ranking_of(const execution::Record& sweep);

// Gives the sweep's record the first rows, and a headline that counts targets.
void add_ranking(execution::Record& sweep);

}  // namespace molrun::runs
