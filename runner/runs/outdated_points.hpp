// Finding the points of a sweep whose success no longer holds.
#pragma once

#include "execution/record.hpp"
#include "plan/task.hpp"

namespace molrun::runs {

// Sets a point back to queued if it succeeded with other inputs than it has now, or if its folder or one of
// its outputs is gone or edited; with `all`, in any case. That stays on the sweep's record until the point
// has run again. `sweep.inputs` has to be up to date.
void requeue_outdated_points(const plan::Task& task, execution::Record& sweep, const plan::World& world,
                             bool all);

}  // namespace molrun::runs
