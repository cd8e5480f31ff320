// Checking a GPU's kernels against the CPU's, on generated input.
#pragma once

#include "analysis/kernels/kernels.hpp"

namespace molrun::analysis {

// Generated test input for every compute kernel, used to check a GPU's results against the CPU's.
struct Trial {
  static constexpr float bin = 0.01F;

  PairSearch search;
  PairSearch spheres;            // of a set with itself, as for a surface
  std::vector<float> radii;      // for each point of `spheres`
  std::vector<Vec3> directions;  // the same
  Ensemble ensemble;
  Sequences sequences;
  std::uint32_t most_differences = 0;
};

// The dimensions of the generated test input: how many points, structures and sequences it has.
struct TrialSize {
  std::size_t points;  // as dense as the oxygens of water
  float cutoff;
  std::size_t structures;
  std::size_t atoms;
  std::size_t sequences;
  std::size_t columns;
};

Trial make_trial(const TrialSize& size);

// It takes milliseconds, and none of its sizes is a multiple of a tile's.
inline Trial small_trial() { return make_trial({701, 0.9F, 37, 45, 150, 75}); }

// Each sequence is an earlier one with some letters changed. The same sizes give the same sequences.
std::vector<std::string> mutants(std::size_t count, std::size_t columns);

// How long one kernel took on the GPU and on the CPU.
struct TrialTime {
  std::string work;
  double gpu_seconds = 0;
  double cpu_seconds = 0;
};

// Runs every kernel on both, and fails if the results differ.
std::vector<TrialTime> require_agreement(Kernels& gpu, Kernels& cpu, const Trial& trial);

}  // namespace molrun::analysis
