// Bringing inputs into the run folder, and recording what they were.
#pragma once

#include <vector>

#include "execution/run_folder.hpp"
#include "plan/task.hpp"

namespace molrun::execution {

// The digest that a record would hold for the file or folder at `path`. Empty for a folder that steps may
// change.
std::string digest_of_input(const plan::Input& input, const fs::path& path, const plan::Task& task);

// When a run is resumed, a source that has changed replaces its copy.
std::vector<InputRecord> stage_inputs(const plan::Task& task, const RunFolder& run);

}  // namespace molrun::execution
