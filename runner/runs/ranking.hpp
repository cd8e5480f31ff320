// One ranking of the targets of all points of a sweep.
#pragma once

#include "execution/record.hpp"
#include "report/screen.hpp"

namespace molrun::runs {

// Empty unless the points have rankings; see plan::ranking_title.
Table ranking_of(const execution::Record& sweep);

// Gives the sweep's record the first rows, and a headline that counts targets.
void add_ranking(execution::Record& sweep);

std::vector<report::Finding> findings_on(const execution::Record& sweep, const report::Screen& screen);

// As many rows as a terminal shows.
Table first_ranks(Table ranking);

// All predictions so far of a sweep over targets, with links from the sweep's folder. Empty for any other
// run.
report::Screen screen_of(const execution::Record& sweep);

}  // namespace molrun::runs
