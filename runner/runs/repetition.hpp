// Asking for a run again, as its record has it.
#pragma once

#include "execution/record.hpp"
#include "plan/task.hpp"
#include "plan/world.hpp"

namespace molrun::runs {

// `here` has this machine's settings, and what the user has asked to be otherwise. The recipe and the inputs
// are the run's own copies.
std::pair<plan::Request, catalog::Recipe> repeat_request(const execution::Record& record, plan::Request here);

// The paths of the inputs that are not what the record says.
Strings changed_inputs(const execution::Record& record, const plan::Task& task, const plan::World& world);

}  // namespace molrun::runs
