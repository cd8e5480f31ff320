#include "commands/analyze/gpu_claim.hpp"

#include <cstdlib>

#include "classes/limits.hpp"
#include "commands/settings.hpp"
#include "execution/foreground.hpp"
#include "host/visibility.hpp"
#include "runtimes/runtime.hpp"
#include "store/hip_module.hpp"
#include "support/hash.hpp"

namespace molrun::commands {

analysis::GpuCode GpuClaim::take() {
  plan::Request request = resolve_settings({}, world_);
  request.runtime = runtimes::containerless_runtime();
  request.scheduler = "local";
  request.gpus = 1;
  request.cpus.reset();
  request.binds.clear();
  request.storage.folder.clear();
  classes::require_class_limits(request);
  plan::ExecutionEnvironment execution = plan::choose_execution_environment(request, world_);
  if (!execution.problems.empty()) {
    fail(Fault::machine, replace_all(execution.problems.front().message, "1 GPU is asked for, but ", ""),
         "use --device cpu; 'molrun doctor' says what is needed to use a GPU");
  }
  analysis::GpuCode code = store::find_gpu_code(execution.lease_request.candidates.at(0), world_.environment);
  // A step sees only GPUs that it already holds.
  if (world_.environment.contains(runtimes::step_variable)) return code;

  execution.lease_request.run = "analyze";
  execution.lease_request.mark = "molrun-analyze-" + random_hex(8);
  lease_.emplace(execution.lease_request);
  if (may_wait_) {
    execution::wait_for(*lease_);
  } else if (!lease_->try_take()) {
    lease_.reset();
    fail(Fault::machine, "every GPU is in use");
  }
  for (const std::string& name : host::visibility_variables()) ::unsetenv(name.c_str());
  for (const auto& [name, value] : host::showing_only(lease_->grant().gpus)) {
    ::setenv(name.c_str(), value.c_str(), 1);
  }
  return code;
}

}  // namespace molrun::commands
