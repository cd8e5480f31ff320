// The results of a simulation's replicas, taken together.
#pragma once

#include "execution/record.hpp"

namespace molrun::runs {

// Gives a sweep of replicas the mean of each metric, and as NAME_error its standard error between the
// replicas that have succeeded. With further axes, there is only a table, with a row for each of their
// points.
void average_replicas(execution::Record& sweep);

}  // namespace molrun::runs
