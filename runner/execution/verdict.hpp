// Judging a step that has ended. An exit code of 0 is not enough: its outputs and metrics must be there.
#pragma once

#include "execution/record.hpp"
#include "plan/step.hpp"
#include "runtimes/runtime.hpp"

namespace molrun {

AttemptResult judge(const Step& step, const AttemptExit& exit, const fs::path& folder,
                    const Runtime& runtime);

}  // namespace molrun
