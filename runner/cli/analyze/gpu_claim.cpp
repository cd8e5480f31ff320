#include "cli/analyze/gpu_claim.hpp"

#include <cstdlib>

#include "cli/settings.hpp"
#include "execution/foreground.hpp"
#include "host/visibility.hpp"
#include "support/hash.hpp"
#include "support/places.hpp"

namespace molrun {

fs::path GpuClaim::take() {
  Request request = read_settings({}, world_);
  request.runtime = "host";
  request.scheduler = "local";
  request.gpus = 1;
  request.cpus.reset();
  request.binds.clear();
  request.storage.clear();
  Equipment equipment = choose_equipment(request, world_);
  if (!equipment.problems.empty()) {
    fail(Fault::machine, replace_all(equipment.problems.front().message, "1 GPU is asked for, but ", ""),
         "use --device cpu; 'molrun doctor' says what a GPU takes");
  }
  const bool is_amd = equipment.wish.candidates.at(0).vendor == Vendor::amd;
  const std::string named = variable(world_.environment, "MOLRUN_GPU_MODULE");
  fs::path module =
      named.empty() ? own_library(is_amd ? "molrun-hip.so" : "molrun-cuda.so") : absolute_path(named);
  // HIP ends the process if it has no code for the GPU.
  if (const std::string& gfx = equipment.wish.candidates[0].gfx;
      is_amd && named.empty() && is_present(module) && !is_one_of(gfx, words(MOLRUN_GPU_TARGETS))) {
    fail(Fault::machine, "the GPU's kernels were built for " MOLRUN_GPU_TARGETS ", and not for " + gfx,
         "use --device cpu, or build molrun with -DMOLRUN_GPU_TARGETS=" + gfx + " and a hipcc that knows it");
  }
  // A step sees only GPUs that it already holds.
  if (world_.environment.contains(step_variable) || !is_present(module)) return module;

  equipment.wish.run = "analyze";
  equipment.wish.mark = "molrun-analyze-" + random_hex(8);
  lease_.emplace(equipment.wish);
  if (may_wait_) {
    wait_for(*lease_);
  } else if (!lease_->try_take()) {
    lease_.reset();
    fail(Fault::machine, "every GPU is in use");
  }
  for (const std::string& name : visibility_variables()) ::unsetenv(name.c_str());
  for (const auto& [name, value] : showing_only(lease_->grant().gpus)) {
    ::setenv(name.c_str(), value.c_str(), 1);
  }
  return module;
}

}  // namespace molrun
