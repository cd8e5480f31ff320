// Bringing inputs into the run folder, and recording what they were.
#pragma once

#include <vector>

#include "execution/run_folder.hpp"
#include "plan/task.hpp"

namespace molrun {

// When a run is resumed, a source that has changed replaces its copy.
std::vector<InputRecord> stage_inputs(const Task& task, const RunFolder& run);

}  // namespace molrun
