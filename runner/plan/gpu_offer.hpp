// The GPUs that a request could be given on this machine, or why there are none.
#pragma once

#include <optional>
#include <vector>

#include "plan/request.hpp"
#include "runtimes/runtime.hpp"

namespace molrun {

// A run has one image, and so GPUs of one kind.
using GpuKind = std::vector<Gpu>;

struct GpuOffer {
  // Those of which there are enough, the best first. With a problem, what to plan for all the same, if
  // anything.
  std::vector<GpuKind> kinds;
  std::optional<Problem> problem;
  Strings warnings;
  int on_machine = 0;  // of the best kind, hidden ones included
};

GpuOffer offer_gpus(const Request& request, const Runtime& runtime, const Environment& environment);

// As the site describes them, for where they cannot be looked at. None if it does not.
GpuOffer site_gpus(const Request& request);

std::vector<GpuKind> by_kind(const std::vector<Gpu>& gpus);

}  // namespace molrun
