// How to divide mdrun's work among ranks, threads and GPUs.
#pragma once

#include <optional>

#include "support/command.hpp"
#include "workloads/gromacs/run_input.hpp"

namespace molrun {

// Those that a layout settles, such as -pme and -nstlist, with their values.
using LayoutOptions = std::map<std::string, std::string>;

struct Layout {
  int ranks = 1;    // on each node
  int threads = 1;  // of each rank
  LayoutOptions options;
  bool is_default = false;  // mdrun is told only how many CPUs it has

  bool operator==(const Layout&) const = default;
};

struct LayoutRequest {
  int cpus = 1;  // these two of each node
  int gpus = 0;
  int nodes = 1;
  bool can_start_ranks = true;
  GromacsBuild build;
  RunInput input;

  // What the user has settled.
  std::optional<int> ranks;
  std::optional<int> threads;
  LayoutOptions options;
};

// What an expert would try first. Fails if the request needs more than there is, or the GPUs cannot be used.
Layout choose_layout(const LayoutRequest& wanted);

// mdrun's default, then that one, then the other legal ones: the more like it, the earlier.
std::vector<Layout> candidate_layouts(const LayoutRequest& wanted);

// A line for each task that stays on the CPU though there are GPUs.
Strings explain_offloads(const Layout& layout, const LayoutRequest& wanted);

Strings flags_of(const Layout& layout, const LayoutRequest& wanted);
Environment environment_of(const Layout& layout, const LayoutRequest& wanted);

// "2 ranks of 8 threads, -nb gpu -npme 1"
std::string describe(const Layout& layout);

}  // namespace molrun
