#include "workloads/gromacs/build.hpp"

#include "support/pattern.hpp"

namespace molrun::workloads {

std::optional<GromacsBuild> parse_native_build(std::string_view evidence, const std::string& gfx) {
  GromacsBuild build;
  if (const auto api = Pattern(R"((?m)^GPU support:\s+(\w+))").find_in(evidence)) {
    build.gpu_api = *api;
    build.release = Pattern(R"((?m)^GROMACS version:\s+(\S+))").find_in(evidence).value_or("");
  } else if (Pattern("lib(acpp-rt|hipSYCL-rt|sycl)", Pattern::Use::match).matches(evidence)) {
    build.gpu_api = "SYCL";
  } else if (contains(evidence, "libamdhip64")) {
    build.gpu_api = "HIP";
  }
  // SYCL also serves Intel's and NVIDIA's GPUs, so it has to name the target.
  const bool fits = contains(evidence, gfx) || (build.gpu_api == "HIP" && !contains(evidence, "gfx"));
  return fits && is_one_of(build.gpu_api, {"HIP", "SYCL"}) ? std::optional(build) : std::nullopt;
}

}  // namespace molrun::workloads
