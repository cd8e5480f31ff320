// The GROMACS that a run has, as far as can be told before it is asked.
#pragma once

#include "catalog/image.hpp"
#include "plan/workload.hpp"
#include "workloads/gromacs/build.hpp"

namespace molrun::workloads {

inline constexpr const char* version_step = "version";   // the recipe's own
inline constexpr const char* gromacs_image = "gromacs";  // in the catalog

inline bool uses_opencl(const catalog::Image& image) { return contains(image.variant, "opencl"); }

// The GROMACS that a run will use, in an image or on the host: its programs, its probable build options, and
// the cached results of tuning mdrun for it.
struct GromacsInstallation {
  std::map<std::string, std::string> programs;  // see Image
  GromacsBuild likely_build;
  std::string software;  // with `gpu`, identifies which cached tunings apply
  std::string gpu;
  bool has_srun = false;
  fs::path tunings_folder;
  std::map<fs::path, std::string> tunings;  // the files in it
  Strings warnings;
  Strings swept_sizes;       // see Request
  bool is_confined = true;   // false in a job whose processes Slurm leaves free to use other jobs' CPUs
  std::string way_to_newer;  // these two are from advice.hpp
  std::string way_to_hip;

  [[nodiscard]] std::string gmx(const plan::WorkContext& context) const;
  [[nodiscard]] GromacsBuild build(const plan::Results& results) const;
};

GromacsInstallation inspect_gromacs(const plan::Task& task, const plan::World& world);

// Fails unless it is a .tpr file that this GROMACS can read. Returns its number of atoms.
int check_tpr(const plan::Input& tpr, const GromacsInstallation& gromacs, const plan::Results& results);

std::optional<int> count_in(const Values& values, const std::string& name);

}  // namespace molrun::workloads
