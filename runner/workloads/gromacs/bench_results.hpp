// What a benchmark's logs say, as metrics and as sections of its report.
#pragma once

#include "analysis/formats/mdlog.hpp"
#include "plan/workload.hpp"

namespace molrun {

// What the log of a timing has to show.
struct TimingRules {
  int gpus = 0;
  MdStatus ending = MdStatus::completed;
  bool has_warmup = true;
  std::optional<double> start_energy;
};

// Of the copies that ran at once: their speeds are added, and the rest is the first one's.
Values read_timing(const fs::path& folder, const std::vector<fs::path>& stems, const TimingRules& rules);

// `timings` has one result of read_timing for each repeat.
void summarise_timings(const std::vector<Values>& timings, Work& work);

}  // namespace molrun
