// The GPUs that a request could be given on this machine, or why there are none.
#pragma once

#include <optional>
#include <vector>

#include "plan/request.hpp"
#include "runtimes/runtime.hpp"

namespace molrun::plan {

// A run has one image, and so GPUs of one kind.
using GpuKind = std::vector<host::Gpu>;

// The GPUs from which a run can choose.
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
