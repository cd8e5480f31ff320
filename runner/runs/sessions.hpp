// Starting, running and ending a session: one molrun process's work on a run, here or in a Slurm job.
#pragma once

#include "execution/executor.hpp"
#include "plan/world.hpp"

namespace molrun::runs {

// The result of starting or resuming a run: the run's record afterwards, and the exit code for molrun.
struct Outcome {
  execution::Record record;
  int exit_code = 0;
};

// These sessions have yet to be claimed.
execution::Session first_session(const std::string& id, const plan::Task& task);
execution::Session next_session(const execution::RunFolder& run, int last_session,
                                const execution::Record& record);

// The name of the scheduler that is in charge. Inside a job, that is the job's, whatever was asked for.
std::string scheduler_of(const plan::Task& task);

// Marks the record as running in this process.
void open_session(execution::Record& record, const plan::Task& task);

// Resets the record to describe this task, with no step done.
void describe_task(const plan::Task& task, execution::Record& record);

// Enters the run in the user's index.
void announce(const execution::Session& session, const plan::World& world);

// Returns once no step that a dead molrun has started is left running.
void settle_all(const execution::RunFolder& run);
void settle_with_children(const execution::RunFolder& run);

// Brings the run's copies of the inputs up to date, and returns whether anything that steps read has changed.
bool take_inputs(const plan::Task& task, execution::Session& session);

// A callback with which a scheduler records its own reason, such as a time limit, for a run that has failed
// or was stopped by this signal.
using ExplainEnding = std::function<void(execution::Record&, int signal)>;

// Does the work, and records how that ended. Unless it leaves the run queued, the run has then ended too.
Outcome run_session(execution::Session& session, const std::function<void()>& work,
                    const ExplainEnding& explain_ending = {});

// The request and the recipe as they were when the run was submitted, from its own copies.
std::pair<plan::Request, catalog::Recipe> frozen_request(const execution::Record& record);

}  // namespace molrun::runs
