#include "workloads/gromacs/bench_length.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/error.hpp"

namespace molrun::workloads {
namespace {

// GPUs need some seconds to reach their clock rates, and several ranks to balance their load. The box of
// water on CPUs is a first check, and takes only a few milliseconds a step.
double default_seconds(const Values& params, const Mdrun& mdrun) {
  if (mdrun.gpus > 0) return 60;
  return params.contains("tpr") ? 30 : 8;
}

}  // namespace

BenchLength bench_length(const Values& params, const Mdrun& mdrun) {
  const bool counts_steps = params.contains("steps") || params.contains("warmup");
  const bool is_amds = text_in(params, "preset") == "amd";
  if (counts_steps && params.contains("seconds")) {
    fail(Fault::usage, "--seconds cannot be combined with --steps or --warmup",
         "give one or the other; with --seconds, the first half is the warm-up");
  }
  // A minimisation pays no heed to the clock, and has to end for its log to be refused.
  if (mdrun.wanted.input.is_dynamics && (params.contains("seconds") || (!counts_steps && !is_amds))) {
    return {.seconds = number_in(params, "seconds").value_or(default_seconds(params, mdrun))};
  }
  const int steps = count_in(params, "steps").value_or(is_amds ? 100'000 : 4000);
  const int warmup =
      count_in(params, "warmup").value_or(is_amds ? steps - std::max(1, steps / 10) : steps / 4);
  if (warmup >= steps) {
    fail(Fault::usage, fmt::format("--warmup {} leaves none of the {} steps to time", warmup, steps),
         "make --warmup smaller than --steps");
  }
  // Resetting the counters while PME is being tuned is fatal. AMD's own warm-up is long enough.
  return {.steps = steps, .warmup = warmup, .tunes_pme = is_amds && !counts_steps};
}

Strings timing_flags(const BenchLength& length) {
  Strings flags{"-nsteps", length.is_by_clock() ? "-1" : std::to_string(length.steps)};
  if (length.is_by_clock()) {
    append(flags, {"-maxh", fmt::format("{:.6f}", length.seconds / 3600), "-resethway"});
  }
  if (length.warmup > 0) append(flags, {"-resetstep", std::to_string(length.warmup)});
  if (!length.tunes_pme) flags.emplace_back("-notunepme");
  flags.emplace_back("-noconfout");
  return flags;
}

std::string describe(const BenchLength& length, const Layout& layout) {
  return length.is_by_clock() ? fmt::format("Simulate for {:g} s with {}, and time the second half",
                                            length.seconds, describe(layout))
                              : fmt::format("Simulate {} steps with {}, and time all but the first {}",
                                            length.steps, describe(layout), length.warmup);
}

}  // namespace molrun::workloads
