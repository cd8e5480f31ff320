#include "commands/build_kernels.hpp"

#include <cstdlib>

#include "store/hip_module.hpp"
#include "support/error.hpp"
#include "support/pattern.hpp"
#include "support/places.hpp"
#include "support/signals.hpp"

namespace molrun::commands {

BuiltKernels build_kernels(const std::optional<std::string>& rocm, const Strings& targets,
                           const Environment& environment) {
  for (const std::string& target : targets) {
    if (!Pattern("^gfx[0-9a-f]{3,4}$", Pattern::Use::match).matches(target)) {
      fail(Fault::usage, "--target cannot be '" + target + "'",
           "give one as molrun gpus shows it, such as gfx90a");
    }
  }
  const fs::path hipcc = store::find_hipcc(rocm.value_or(""), environment);
  if (rocm) {
    for (const char* name : {"ROCM_PATH", "HIP_PATH"}) {
      ::unsetenv(name);  // or hipcc would use that one's parts
    }
  }
  hold_signals();
  store::ToolRunner tools(user_places(environment).cache / "kernels.log");
  const fs::path module = store::build_hip_module(hipcc, targets, environment, tools);
  return {module, analysis::targets_in(module), hipcc};
}

}  // namespace molrun::commands
