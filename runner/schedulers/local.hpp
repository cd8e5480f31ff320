// The scheduler that runs steps at once, in this process.
#pragma once

#include "schedulers/scheduler.hpp"

namespace molrun::schedulers {

// Starts the run in this process. Other schedulers do the same inside an allocation, with their own
// `explain_ending`.
runs::Outcome start_here(plan::Task& task, execution::Session& session, const plan::World& world, bool detach,
                         const std::function<void()>& claim, const runs::ExplainEnding& explain_ending);

// Stops the molrun that is at work on the run, and waits for it.
void stop_process_of(const execution::Record& record);

// Fails, since only a molrun on the run's own machine can do that. `otherwise` ends the hint.
[[noreturn]] void reject_elsewhere(const execution::Record& record, const std::string& otherwise);

}  // namespace molrun::schedulers
