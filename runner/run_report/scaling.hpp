// How a sweep's speed goes with its size.
#pragma once

#include "execution/record.hpp"
#include "report/plot.hpp"

namespace molrun::run_report {

inline constexpr const char* scaling_plot = "scaling.svg";  // in the run folder

// The speed and efficiency of each point of a sweep, and the size to recommend.
struct Scaling {
  Table table;              // a row for each point
  analysis::LinePlot plot;  // without series unless a size is swept
  std::string advice;       // empty until a point has succeeded, and if they have different inputs
  bool is_fair = true;      // no other work shared the CPUs or GPUs
  Strings changes;          // what else than the size differs along the curve
  Table conditions;         // how each point did its work
};

// Nothing unless it is a sweep whose runs have a rate.
std::optional<Scaling> scaling_of(const execution::Record& sweep);

}  // namespace molrun::run_report
