// What a benchmark's logs say, as metrics and as sections of its report.
#pragma once

#include "plan/workload.hpp"

namespace molrun {

// Fails unless the log, in the run folder, is of a completed run whose timing left out the warm-up.
Values read_timing(const fs::path& folder, const fs::path& log, int warmup);

// `timings` has one result of read_timing for each repeat.
void summarise_timings(const std::vector<Values>& timings, Work& work);

}  // namespace molrun
