// Making the host's own software usable for a step: modules, conda, a virtual environment, a version of ROCm.
#pragma once

#include <vector>

#include "catalog/site.hpp"
#include "support/error.hpp"

namespace molrun {

struct SetupScript {
  Strings lines;  // for bash, each of which must succeed
  std::vector<Problem> problems;
};

// `root` is where opt/ is.
SetupScript script_for(const HostSetup& setup, const fs::path& root, const Environment& environment);

// "module rocm/6.3, conda environment tf"; empty if there is nothing to it.
std::string describe(const HostSetup& setup);

}  // namespace molrun
