// Which of the free GPUs and cores a step gets.
#pragma once

#include <vector>

#include "host/cores.hpp"
#include "host/gpus.hpp"

namespace molrun::host {

// The particular GPUs and CPUs that have been allocated to a step.
struct Grant {
  std::vector<Gpu> gpus;
  std::vector<int> cpus;  // empty if the step is not pinned
};

// " on GPUs 2,3 and CPUs 0-7"
std::string describe(const Grant& grant);

// The free GPUs nearest each other: on one card, else linked by XGMI, else on one NUMA node. Among equal
// choices, one that breaks up no larger group. Fewer than `count` only if there are no more.
std::vector<Gpu> nearest_gpus(const std::vector<Gpu>& free, int count);

// `count` of the free cores, preferring those on the GPUs' NUMA nodes.
std::vector<Core> nearest_cores(std::vector<Core> free, int count, const std::vector<Gpu>& gpus);

// How many of these cores it takes to be sure of so many CPUs.
int cores_needed(const std::vector<Core>& cores, int cpus);

// Up to `most` CPUs of these cores. Each core gives one hardware thread before any gives a second.
std::vector<int> cpus_of(const std::vector<Core>& cores, int most);

}  // namespace molrun::host
