// Following and cancelling a run that has been submitted, from any login.
#pragma once

#include "schedulers/run_control.hpp"

namespace molrun::schedulers {

// Shows the run's progress until it ends. Ctrl-C cancels it; a closed terminal does not.
runs::Outcome follow(const execution::RunFolder& run);

execution::Record cancel_jobs(const execution::RunFolder& run);

// Shows the job's log until it has ended, and fails if the job does. Ctrl-C cancels it, unless runs wait for
// it.
void await_image_job(execution::Job job);

// Cancels the user's jobs of the run that was in this folder, and returns whether there were any.
bool cancel_jobs_in(const fs::path& folder);

// Cancels the run's jobs that are still in the queue, and waits until they have left it.
void withdraw_jobs(const execution::RunFolder& run, const execution::Record& record);

}  // namespace molrun::schedulers
