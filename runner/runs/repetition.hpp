// Asking for a run again, as its record has it.
#pragma once

#include "execution/record.hpp"
#include "plan/task.hpp"
#include "plan/world.hpp"

namespace molrun {

// `here` has this machine's settings, and what the user has asked to be otherwise. The recipe and the inputs
// are the run's own copies.
std::pair<Request, Recipe> repeat_request(const Record& record, Request here);

// The paths of the inputs that are not what the record says.
Strings changed_inputs(const Record& record, const Task& task, const World& world);

}  // namespace molrun
