// Judging a step that has ended. An exit code of 0 is not enough: its outputs and metrics must be there.
#pragma once

#include "execution/attempt.hpp"
#include "execution/record.hpp"
#include "plan/task.hpp"

namespace molrun::execution {

// A failure is diagnosed by the catalog's signatures. A timing also gets the metric `seconds`; and, if it had
// GPUs, `gpus_are` (cards or partitions) and `gpus_shared`.
AttemptResult judge(const plan::Step& step, const Attempt& attempt, const plan::Task& task,
                    const catalog::Catalog& catalog);

}  // namespace molrun::execution
