// Ending a step's processes, in or outside a container, so that they have time to write a checkpoint.
#pragma once

#include <functional>

#include "execution/attempt.hpp"

namespace molrun::execution {

// Sends SIGTERM once to each process of the step, and SIGKILL to what is left after its grace, or once
// this process receives `hurry_signal`. While `may_yet_start` holds, finding no process is no reason to
// return. Returns whether there was anything to stop.
bool stop_step(const AttemptStart& step, const std::function<bool()>& may_yet_start, int hurry_signal);

// The same for a step on several nodes, though Slurm does not signal all its processes at one instant.
bool stop_through_slurm(const AttemptStart& step, const std::function<bool()>& is_running, int hurry_signal);

// Returns once nothing is left of an earlier start of this step in this place. That may even have been
// in a run that has since been deleted. Returns whether it had to stop anything itself.
bool clear_predecessor(const AttemptStart& step);

// For an attempt whose molrun or supervisor is gone: returns once nothing of it is left running, and
// its exit is on record.
void settle(const Attempt& attempt);

}  // namespace molrun::execution
