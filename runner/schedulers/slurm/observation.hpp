// Finding out the status of a submitted run. A job that Slurm kills cannot record that itself.
#pragma once

#include "schedulers/slurm/client.hpp"

namespace molrun::schedulers {

// See observe.
execution::Record observe_jobs(const execution::RunFolder& run);

// Compares a run's record with the queue. It ends the run if the job that it relies on has ended.
void assess(execution::Record& record, Queue& queue);

// The jobs of a sweep that run this point, in the form that the point's own record has.
std::vector<execution::Job> jobs_of_point(const execution::Record& sweep, int point);

// Puts a sweep's result on record if all its points have ended. It does not ask Slurm.
void conclude_if_finished(const execution::RunFolder& sweep);

}  // namespace molrun::schedulers
