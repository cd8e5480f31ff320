// How to divide mdrun's work among ranks, threads and GPUs.
#pragma once

#include <optional>

#include "support/command.hpp"
#include "workloads/gromacs/run_input.hpp"

namespace molrun::workloads {

// From this many ranks on, mdrun sets some aside for PME unasked.
inline constexpr int ranks_for_separate_pme = 19;

// The mdrun options that affect how work is divided, such as -pme and -nstlist, with their values.
using LayoutOptions = std::map<std::string, std::string>;

// One way to launch mdrun: its MPI ranks, its OpenMP threads, and the tasks that it offloads.
struct Layout {
  int ranks = 1;    // on each node
  int threads = 1;  // of each rank
  LayoutOptions options;
  bool is_default = false;  // mdrun is told only how many CPUs it has

  bool operator==(const Layout&) const = default;
};

// The input for choosing mdrun's ranks, threads and GPU offloads: the hardware, the GROMACS build, the
// simulated system and the user's options.
struct LayoutRequest {
  int cpus = 1;  // CPUs and GPUs are per node
  int gpus = 0;
  int nodes = 1;
  bool can_start_ranks = true;
  GromacsBuild build;
  RunInput input;

  // What the user has set explicitly.
  std::optional<int> ranks;
  std::optional<int> threads;
  LayoutOptions options;
  bool uses_all_cpus = false;  // even more threads than a GPU has a use for
};

// The layout to use without tuning. Fails if the request needs more than there is, or the GPUs cannot be
// used.
Layout choose_layout(const LayoutRequest& wanted);

// The layouts for the tuner: mdrun's default, then the result of choose_layout, then the other legal layouts,
// the most similar to that result first.
std::vector<Layout> candidate_layouts(const LayoutRequest& wanted);

// A line for each task that stays on the CPU though there are GPUs.
Strings explain_offloads(const Layout& layout, const LayoutRequest& wanted);

Strings flags_of(const Layout& layout, const LayoutRequest& wanted);
Environment environment_of(const Layout& layout, const LayoutRequest& wanted);

// "2 ranks of 8 threads, -nb gpu -npme 1"
std::string describe(const Layout& layout);

}  // namespace molrun::workloads
