// Telling apart the ways in which Slurm ends a job.
#pragma once

#include "execution/record.hpp"

namespace molrun::schedulers {

// The job's state by what Slurm wrote in its log, which outlasts the controller's memory; or nothing.
std::string ending_in_log(const fs::path& log);

// Gives the run the status, reason and advice for this state of its job. False if there are none for it.
bool apply_ending(execution::Record& record, const std::string& state, const std::string& slurms_reason = "");

// For a molrun inside a job, whose work has failed or was stopped by this signal.
void explain_ending_of_job(execution::Record& record, int signal);

}  // namespace molrun::schedulers
