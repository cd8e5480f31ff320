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
  int on_machine = 0;  // of the best kind, hidden ones included
};

GpuOffer offer_gpus(const Request& request, const runtimes::Runtime& runtime, const Environment& environment);

// The GPUs as the site's profile describes them, for planning on a login node. None if the profile names no
// model.
GpuOffer site_gpus(const Request& request);

std::vector<GpuKind> by_kind(const std::vector<host::Gpu>& gpus);

}  // namespace molrun::plan
