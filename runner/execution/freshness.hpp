// Whether an earlier attempt at a step still stands for it.
#pragma once

#include "execution/record.hpp"
#include "plan/plan.hpp"

namespace molrun {

// Covers the command, the image, the inputs that the command mentions, what counts as its result, and
// the attempts of the steps that it needs. It leaves out where the run folder lies and how many CPUs
// the machine has, so that a run can move.
std::string fingerprint(const Step& step, const Task& task, const Record& record);

// Covers the outputs of the steps that it needs, which a person may have edited since.
std::string upstream_digest(const Step& step, const Plan& plan, const fs::path& folder);

}  // namespace molrun
