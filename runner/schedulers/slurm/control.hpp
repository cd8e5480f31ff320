// Following and cancelling a run that has been submitted, from any login.
#pragma once

#include "schedulers/scheduler.hpp"

namespace molrun {

// Tells how the run goes until it ends. Ctrl-C cancels it; a closed terminal does not.
Outcome follow(const RunFolder& run);

Record cancel_jobs(const RunFolder& run);

// Cancels those that are still in the queue, and waits until they have left it.
void withdraw_jobs(const RunFolder& run, const Record& record);

}  // namespace molrun
