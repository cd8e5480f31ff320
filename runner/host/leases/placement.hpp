// Which of the free GPUs and cores a step gets.
#pragma once

#include <vector>

#include "host/cores.hpp"
#include "host/gpus.hpp"

namespace molrun {

struct Grant {
  std::vector<Gpu> gpus;
  std::vector<int> cpus;  // empty if the step is not pinned
};

// " on GPUs 2,3 and CPUs 0-7"
std::string describe(const Grant& grant);

// Those nearest each other: on one card, else linked by XGMI, else on one NUMA node. Among equals, those that
// break up no larger group. Fewer than `count` only if there are no more.
std::vector<Gpu> nearest_gpus(const std::vector<Gpu>& free, int count);

// Those on the GPUs' NUMA nodes first.
std::vector<Core> nearest_cores(std::vector<Core> free, int count, const std::vector<Gpu>& gpus);

// How many of these cores it takes to be sure of so many CPUs.
int cores_needed(const std::vector<Core>& cores, int cpus);

// No more than `most`, and a thread of each core before any second one.
std::vector<int> cpus_of(const std::vector<Core>& cores, int most);

}  // namespace molrun
