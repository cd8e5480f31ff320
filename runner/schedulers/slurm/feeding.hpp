// Putting a run's jobs into a queue that may be full. A sweep goes in slice by slice: each of its tasks, as
// it ends, submits as many more as Slurm takes, so nothing has to stay running on the login node.
#pragma once

#include <functional>
#include <set>

#include "schedulers/slurm/client.hpp"

namespace molrun::schedulers {

// Calls `submit` again and again while it throws QueueFull. Fails if waiting cannot help.
void wait_for_room(const std::function<void()>& submit);

// Where the script of a run's job is kept.
fs::path script_file(const fs::path& run, const execution::Job& job);

// Submits the record's jobs, whose scripts are written, and notes their ids in it. It waits until there is
// room for all jobs of a run, or for some points of a sweep.
void submit_first(execution::Record& record);

// Adds the slices that have been submitted since the record was written.
void read_slices(execution::Record& sweep);

// The points whose jobs are yet to be submitted.
std::set<int> unsubmitted_points(const execution::Record& sweep);

// Submits more of a sweep, as far as there is room. Returns Slurm's refusal if it has taken nothing.
std::optional<QueueFull> submit_more(execution::Record sweep);

// For a task at its end: submits more. If there is no room, and this is the sweep's last task in the queue,
// it has Slurm queue it again, to try later.
void submit_more_from_task(execution::Record sweep, const QueueEntry& task);

// From now on, no more of the sweep is submitted.
void stop_submitting(const execution::Record& sweep);
bool is_submitting_stopped(const execution::Record& sweep);

}  // namespace molrun::schedulers
