// Completing a run's record from the files of its steps' attempts, and from its child runs.
#pragma once

#include "execution/run_folder.hpp"

namespace molrun::execution {

// `session` is the one that wrote the record. A session at work saves its record only now and then; with
// `may_lag`, the steps that it has begun since are looked for.
void read_steps(const RunFolder& run, int session, bool may_lag, Record& record);

// Visits the record, and then those of the child runs of its steps, at any depth. Each comes with its folder
// relative to the first one's.
void for_each_record(const Record& record, const std::function<void(const Record&, const fs::path&)>& visit,
                     const fs::path& prefix = {});

// Changes whenever a step of the run or of its children is redone, or one of their outputs is edited.
std::string revision_of(const Record& record);

}  // namespace molrun::execution
