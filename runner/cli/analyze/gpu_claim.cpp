#include "cli/analyze/gpu_claim.hpp"

#include <cstdlib>

#include "cli/settings.hpp"
#include "execution/foreground.hpp"
#include "host/visibility.hpp"
#include "store/hip_module.hpp"
#include "support/hash.hpp"
#include "support/places.hpp"

namespace molrun {
namespace {

// HIP ends the process if it has no code for the GPU.
void require_code_for(const std::string& gfx, const fs::path& module) {
  if (const Strings targets = targets_in(module); !is_one_of(gfx, targets)) {
    fail(Fault::machine, "the GPU's kernels were built for " + join(targets, " ") + ", and not for " + gfx,
         "use --device cpu, or: molrun build-kernels --target " + gfx);
  }
}

}  // namespace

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
  fs::path module = is_amd ? find_hip_module(world_.environment) : own_library("molrun-cuda.so");
  if (!named.empty()) {
    module = absolute_path(named);
  } else if (is_amd && is_present(module)) {
    require_code_for(equipment.wish.candidates[0].gfx, module);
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
