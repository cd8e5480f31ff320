// Making the host's own software usable for a step: modules, conda, a virtual environment, a version of ROCm.
#pragma once

#include <vector>

#include "catalog/site.hpp"
#include "support/error.hpp"

namespace molrun::runtimes {

// `module` is a shell function, which a shell that is no login shell has to be taught.
inline constexpr const char* define_module =
    R"(for init in "$MODULESHOME/init/bash" /etc/profile.d/{modules,lmod,z00_lmod}.sh; do )"
    R"(if [ -r "$init" ]; then source "$init"; break; fi; done)";

// The bash lines that activate software on the host (modules, conda or a virtual environment), and any
// reasons why that cannot work on this machine.
struct SetupScript {
  Strings lines;  // for bash, each of which must succeed
  std::vector<Problem> problems;
};

// `root` is where opt/ is.
SetupScript script_for(const catalog::HostSetup& setup, const fs::path& root, const Environment& environment);

// "module rocm/6.3, conda environment tf"; empty if nothing is set up.
std::string describe(const catalog::HostSetup& setup);

}  // namespace molrun::runtimes
