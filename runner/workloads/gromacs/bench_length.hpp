// How long a benchmark runs, and which part of it is timed.
#pragma once

#include "workloads/gromacs/mdrun.hpp"

namespace molrun::workloads {

// The length of one timed mdrun: by the clock, or else as a number of steps.
struct BenchLength {
  double seconds = 0;  // the second half is timed
  int steps = 0;
  int warmup = 0;  // of those steps
  bool tunes_pme = false;

  [[nodiscard]] bool is_by_clock() const { return seconds > 0; }
};

// From the parameters seconds, steps, warmup and preset.
BenchLength bench_length(const Values& params, const Mdrun& mdrun);

Strings timing_flags(const BenchLength& length);

// "Simulate for 60 s with LAYOUT, and time the second half"
std::string describe(const BenchLength& length, const Layout& layout);

}  // namespace molrun::workloads
