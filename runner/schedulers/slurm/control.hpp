// Following and cancelling a run that has been submitted, from any login.
#pragma once

#include "schedulers/run_control.hpp"

namespace molrun {

// Tells how the run goes until it ends. Ctrl-C cancels it; a closed terminal does not.
Outcome follow(const RunFolder& run);

Record cancel_jobs(const RunFolder& run);

// Cancels the user's jobs of the run that was in this folder, and returns whether there were any.
bool cancel_jobs_in(const fs::path& folder);

// Cancels those that are still in the queue, and waits until they have left it.
void withdraw_jobs(const RunFolder& run, const Record& record);

}  // namespace molrun
