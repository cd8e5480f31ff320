// Turns the mdrun logs of a benchmark into metrics and report sections.
#pragma once

#include "analysis/formats/mdlog.hpp"
#include "plan/workload.hpp"

namespace molrun::workloads {

// The conditions that an mdrun log has to meet for its speed to count as a valid benchmark result.
struct TimingRules {
  int gpus = 0;  // at least this many were used
  analysis::MdStatus ending = analysis::MdStatus::completed;
  bool has_warmup = true;              // the timers were reset after a warm-up
  std::optional<double> start_energy;  // the expected potential energy at the start, in kJ/mol
};

// Reads the logs of the copies of mdrun that ran at once. Their speeds are added; the other metrics come from
// the first log.
Values read_timing(const fs::path& folder, const std::vector<fs::path>& stems, const TimingRules& rules);

// `timings` has one result of read_timing for each repeat.
void summarise_timings(const std::vector<Values>& timings, plan::Work& work);

}  // namespace molrun::workloads
