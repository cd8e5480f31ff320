// Judging a step that has ended. An exit code of 0 is not enough: its outputs and metrics must be there.
#pragma once

#include "execution/record.hpp"
#include "plan/task.hpp"

namespace molrun {

// A failure is diagnosed by the catalog's signatures.
AttemptResult judge(const Step& step, const AttemptExit& exit, const Task& task, const Catalog& catalog);

}  // namespace molrun
