// Bringing inputs into the run folder, and recording what they were.
#pragma once

#include <vector>

#include "execution/run_folder.hpp"
#include "plan/task.hpp"

namespace molrun::execution {

// The digest that a record would hold for the file or folder at `path`. Empty for a folder that steps may
// change.
std::string digest_of_input(const plan::Input& input, const fs::path& path, const plan::Task& task);

// A cache of the inputs' digests by source path, so that an input of many runs is read only once.
using InputDigests = std::map<fs::path, std::string>;

// The files and folders that the run's children have read from outside the run, and that have changed since.
Strings changed_inputs_of_children(const Record& record, const plan::Task& task, InputDigests& known);

// When a run is resumed, a source that has changed replaces its copy.
std::vector<InputRecord> stage_inputs(const plan::Task& task, const RunFolder& run);

}  // namespace molrun::execution
