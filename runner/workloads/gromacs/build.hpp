// How a GROMACS was built, and which tasks it can therefore offload to a GPU.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "analysis/formats/tpr.hpp"
#include "support/text.hpp"

namespace molrun::workloads {

// The reasons why mdrun cannot offload tasks to the GPU, keyed by the task's option: -nb, -pme, -bonded or
// -update.
using Obstacles = std::map<std::string, std::string>;

// The version and build options that `gmx --version` reports.
struct GromacsBuild {
  std::string release;
  std::string gpu_api = "disabled";  // or CUDA, HIP, OpenCL or SYCL
  bool has_thread_mpi = true;
  bool is_recent = false;  // the release is not known yet, but is 2026 or later

  [[nodiscard]] int year() const { return analysis::year_of(release); }
  [[nodiscard]] bool can_inherit_affinity() const { return is_recent || year() >= 2026; }
  [[nodiscard]] bool has_gpu() const { return gpu_api != "disabled"; }

  [[nodiscard]] Obstacles obstacles() const {
    if (!has_gpu()) return {{"-nb", "this GROMACS was built without support for GPUs"}};
    // AMD's development branches of 2025 can offload every task.
    const bool is_early_hip = gpu_api == "HIP" && year() == 2025 && !contains(release, "-dev");
    const bool is_early_sycl = gpu_api == "SYCL" && year() == 2021;
    const std::string reason = "GROMACS " + std::to_string(year()) + " cannot do that with " + gpu_api;
    if (is_early_hip || is_early_sycl) return {{"-pme", reason}, {"-bonded", reason}, {"-update", reason}};
    if (gpu_api == "SYCL" && year() == 2022) return {{"-bonded", reason}};
    if (gpu_api != "OpenCL") return {};
    return {{"-bonded", "a build for OpenCL cannot do that"},
            {"-update", "a build for OpenCL cannot do that"}};
  }
};

// Reads what libexec/gromacs-build.sh printed. Nothing unless it is a build for HIP or SYCL that can run on
// the target `gfx`. The release is empty if the program did not start.
std::optional<GromacsBuild> parse_native_build(std::string_view evidence, const std::string& gfx);

}  // namespace molrun::workloads
