// The verdict on a sweep that has checked several nodes.
#pragma once

#include "execution/record.hpp"

namespace molrun::runs {

// For a sweep whose points have all ended. If it has run a check on each node, this gives it the table that
// compares them, and fails it if a node has failed its check or is slower than the others.
void compare_nodes(execution::Record& sweep);

}  // namespace molrun::runs
