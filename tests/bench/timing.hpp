// Timing whole commands, for the benchmarks' tables.
#pragma once

#include <fmt/core.h>

#include "analysis/statistics.hpp"
#include "helpers/layers.hpp"
#include "support/error.hpp"
#include "support/process.hpp"
#include "support/time.hpp"

namespace molrun {

// The times of repeated runs of one command, in milliseconds.
using Samples = std::vector<double>;

// Fails if the command does.
inline double milliseconds(const Command& command) {
  const Stopwatch watch;
  const Output output = capture(command);
  if (output.exit_code != 0) fail(Fault::work, shell_line(command) + " failed", "", output.err);
  return 1000 * watch.seconds();
}

// The cells of a table: what was timed, the median, the range and the target.
inline Strings timing_row(const std::string& what, const Samples& samples, const std::string& target = "") {
  const Dispersion spread = dispersion_of(samples);
  return {what, fmt::format("{:.1f} ms", spread.median),
          fmt::format("{:.1f} to {:.1f}", spread.min, spread.max), target};
}

}  // namespace molrun
