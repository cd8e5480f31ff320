// The GPUs that a request could be given on this machine, or why there are none.
#pragma once

#include <optional>
#include <vector>

#include "plan/request.hpp"
#include "runtimes/runtime.hpp"

namespace molrun::plan {

// A group of GPUs of the same model, which one image can serve. A run takes all its GPUs from one such group.
using GpuKind = std::vector<host::Gpu>;

// The GPUs available to a run, grouped by kind, or the reason why there are not enough.
struct GpuOffer {
  // The kinds of which there are enough GPUs, the best first. If there is a problem, the kinds to show in the
  // plan.
  std::vector<GpuKind> kinds;
  std::optional<Problem> problem;
  Strings warnings;
  int on_machine = 0;          // of the best kind, hidden ones included
  bool are_stand_ins = false;  // this machine lacks the site's GPUs, so the plan is for one that has them
};

GpuOffer offer_gpus(const Request& request, const runtimes::Runtime& runtime, const Environment& environment);

// The GPUs as the site's profile describes them, for planning on a login node. None if the profile names no
// model.
GpuOffer site_gpus(const Request& request);

// Of the machine's main kind. Nothing if it has none, or if the run is for another machine.
std::optional<int> count_visible_gpus(const Request& request, const Environment& environment);

// The number that `--gpus all` stands for on each node. It is at least 1, so that a machine without a GPU is
// refused. With `gpus_elsewhere`, molrun is in a job that has none of the run's GPUs.
int count_all_gpus(const Request& request, const Environment& environment, bool gpus_elsewhere = false);

std::vector<GpuKind> by_kind(const std::vector<host::Gpu>& gpus);

}  // namespace molrun::plan
