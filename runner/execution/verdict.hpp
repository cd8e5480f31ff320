// Judging a step that has ended. An exit code of 0 is not enough: its outputs and metrics must be there.
#pragma once

#include "execution/attempt.hpp"
#include "execution/record.hpp"
#include "plan/task.hpp"

namespace molrun {

// A failure is diagnosed by the catalog's signatures. A timing also gets the metric `seconds`; and, if it had
// GPUs, `gpus_are` (cards or partitions) and `gpus_shared`.
AttemptResult judge(const Step& step, const Attempt& attempt, const Task& task, const Catalog& catalog);

}  // namespace molrun
