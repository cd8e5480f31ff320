#include "workloads/gromacs/installation.hpp"

#include <fmt/format.h>

#include "analysis/formats/tpr.hpp"
#include "plan/task.hpp"
#include "plan/world.hpp"
#include "runtimes/host_setup.hpp"
#include "support/places.hpp"
#include "workloads/gromacs/advice.hpp"

namespace molrun::workloads {

std::string GromacsInstallation::gmx(const plan::WorkContext& context) const {
  const std::string name = context.params.contains("gmx") ? text_in(context.params, "gmx") : "gmx";
  if (contains(name, "/") && !name.starts_with('/')) {
    fail(Fault::usage, "--gmx: " + name + " would be looked for in the run folder", "give its absolute path");
  }
  return programs.contains(name) ? programs.at(name) : name;
}

GromacsBuild GromacsInstallation::build(const plan::Results& results) const {
  if (!results.contains(version_step)) return likely_build;
  const Values& told = results.at(version_step);
  GromacsBuild build{.release = text_in(told, "gromacs_version"),
                     .has_thread_mpi = !text_in(told, "mpi_library").starts_with("MPI") &&
                                       text_in(told, "mpi_library") != "none"};
  if (told.contains("gpu_support")) build.gpu_api = text_in(told, "gpu_support");
  return build;
}

GromacsInstallation inspect_gromacs(const plan::Task& task, const plan::World& world) {
  const plan::ExecutionEnvironment& execution = task.execution;
  GromacsInstallation gromacs{.software = runtimes::describe(execution.setup),
                              .has_srun = execution.is_remote || execution.allocation,
                              .tunings_folder = user_places(world.environment).cache / "tunings/v1",
                              .swept_sizes = task.request.swept_sizes,
                              .way_to_newer = how_to_get_newer(task, world),
                              .way_to_hip = how_to_get_hip(task, world)};
  // Slurm may count a core with two hardware threads as one CPU.
  if (const auto& job = execution.allocation; job && job->cpus > 0) {
    gromacs.is_confined = std::ssize(execution.lease_request.allowed_cpus) <= std::int64_t{2} * job->cpus;
  }
  if (const auto& gpus = execution.lease_request.candidates; task.request.gpus > 0) {
    gromacs.likely_build.gpu_api =
        !gpus.empty() && gpus.front().vendor == host::Vendor::nvidia ? "CUDA" : "HIP";
    if (!gpus.empty()) gromacs.gpu = describe(gpus.front()) + " " + gpus.front().compute_partition;
  } else if (!task.asked.gpus && !task.request.site.gpu.empty()) {
    gromacs.warnings.push_back("this runs on the CPUs; --gpus 1 uses one of the site's " +
                               task.request.site.gpu);
  }
  if (!execution.image.empty()) {
    const catalog::Image& image = execution.image.front().image;
    if (task.request.nodes > 1 && contains(join(image.conda, " "), "nompi")) {
      fail(Fault::usage, "image " + catalog::full_name(image) + " has no MPI, and so runs on one node",
           how_to_get_mpi(task) + "; or leave out --nodes");
    }
    gromacs.programs = image.programs;
    gromacs.software = execution.image.front().reference;
    if (task.request.params.contains("gmx") && task.request.params.at("gmx") == "gmx") {
      gromacs.likely_build.release = image.version;
      if (image.targets == Strings{catalog::cpu_target} && image.unconfirmed.empty()) {
        gromacs.likely_build.gpu_api = "disabled";
      }
    }
    if (uses_opencl(image)) gromacs.likely_build.gpu_api = "OpenCL";
    gromacs.likely_build.is_recent = contains(join(image.conda, " "), "gromacs>=2026");
  }
  std::error_code absent;
  for (const fs::path& file : fs::directory_iterator(gromacs.tunings_folder, absent)) {
    gromacs.tunings[file] = read_if_readable(file).value_or("");
  }
  return gromacs;
}

int check_tpr(const plan::Input& tpr, const GromacsInstallation& gromacs, const plan::Results& results) {
  const GromacsBuild build = gromacs.build(results);
  return at_place(tpr.source, [&] {
    const analysis::TprHeader header = analysis::parse_tpr_header(tpr.head, tpr.bytes);
    // Each yearly release has a new format. A development version may still have the last one.
    if (build.year() > 0 && analysis::year_of(header.release) > build.year() &&
        !contains(header.release, "-dev")) {
      fail(Fault::usage,
           fmt::format("GROMACS {} made it, and GROMACS {} cannot read it", header.release, build.release),
           gromacs.way_to_newer + "; or make the .tpr file again with this GROMACS");
    }
    if (tpr.source.extension() != ".tpr") {
      fail(Fault::usage, "GROMACS reads a .tpr file only if its name ends in .tpr",
           "rename it, or make a link of such a name");
    }
    return header.atoms;
  });
}

std::optional<int> count_in(const Values& values, const std::string& name) {
  const auto number = number_in(values, name);
  return number ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

}  // namespace molrun::workloads
