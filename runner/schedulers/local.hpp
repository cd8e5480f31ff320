// The local scheduler: the run happens here and now, in this process.
#pragma once

#include "execution/run_folder.hpp"
#include "plan/task.hpp"

namespace molrun {

struct Outcome {
  Record record;
  int exit_code = 0;
};

// These throw if the run cannot begin, and then leave nothing behind. What goes wrong later is in the
// outcome. With `detach` they return twice: at once, and in a child process at the end of the run.
Outcome start_run(const std::string& id, Task task, const World& world, bool detach);

// `force` takes over a run that another host has left marked as running.
Outcome resume_run(const RunFolder& run, const World& world, bool force, bool detach);

// Returns once nothing of the run is left running.
Record cancel_run(const RunFolder& run);

}  // namespace molrun
