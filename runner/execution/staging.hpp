// Bringing inputs into the run folder, and recording what they were.
#pragma once

#include <vector>

#include "execution/run_folder.hpp"
#include "plan/facts.hpp"

namespace molrun {

// When a run is resumed, a source that has changed replaces its copy.
std::vector<InputRecord> stage_inputs(const std::vector<Input>& inputs, const RunFolder& run);

}  // namespace molrun
