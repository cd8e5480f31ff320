#include "workloads/gromacs/advice.hpp"

#include <algorithm>

#include "host/gpu_models.hpp"
#include "plan/variant_choice.hpp"
#include "workloads/gromacs/installation.hpp"

namespace molrun::workloads {
namespace {

constexpr const char* own_build = "a module with --module, or an image of your own";

// The variant of molrun's image, with or without OpenCL, that is made for the run's GPUs; or "".
std::string variant_for_gpus(const plan::Task& task, const plan::World& world, bool with_opencl) {
  const std::vector<host::Gpu>& gpus = task.execution.lease_request.candidates;
  if (gpus.empty()) return "";
  std::vector<catalog::Image> variants = world.catalog.variants(gromacs_image);
  std::erase_if(variants, [&](const catalog::Image& image) { return uses_opencl(image) != with_opencl; });
  if (variants.empty()) return "";
  const plan::VariantChoice choice = plan::choose_variant(variants, {.gpu = gpus.front()});
  return choice.problem ? "" : catalog::full_name(choice.image);
}

// The run's own command line, with these options in place of those that chose its software and its folder.
std::string same_run_with(const plan::Task& task, const Strings& options) {
  Strings args = task.request.command_line.args;
  if (!is_one_of(task.recipe.name, args)) {
    args = {"gromacs-bench", "--gpus", std::to_string(task.request.gpus.value_or(1))};
  }
  const auto dashes = std::ranges::find(args, "--");
  Strings line{"molrun", "run"};
  for (auto arg = args.begin(); arg != dashes; ++arg) {
    const std::string option = split(*arg, '=').front();
    const bool chooses_host =
        option == "--runtime" && (task.execution.image.empty() || is_one_of(option, options));
    if (!chooses_host &&
        !is_one_of(option, {"--image", "--out", "--gmx", "--venv", "--conda", "--module", "--rocm"})) {
      line.push_back(*arg);
    } else if (option == *arg && arg + 1 != dashes) {
      ++arg;
    }
  }
  append(line, options);
  line.insert(line.end(), dashes, args.end());
  return shell_line({line});
}

}  // namespace

std::string how_to_get_newer(const plan::Task& task, const plan::World& world) {
  const std::string add = task.execution.image.empty() ? "in a container, add --image " : "add --image ";
  if (task.request.nodes > 1) return std::string("use a newer build with MPI: ") + own_build;
  if (task.request.gpus.value_or(0) == 0) return add + "gromacs-latest";
  const std::string variant = variant_for_gpus(task, world, true);
  return variant.empty() ? std::string("use a newer build for these GPUs: ") + own_build : add + variant;
}

std::string how_to_get_mpi(const plan::Task& task) {
  if (task.request.gpus.value_or(0) == 0) return "add --image gromacs@cpu";
  return std::string("use a build with MPI for these GPUs, which molrun does not have: ") + own_build;
}

std::string how_to_get_hip(const plan::Task& task, const plan::World& world) {
  const std::vector<host::Gpu>& gpus = task.execution.lease_request.candidates;
  if (task.request.gpus.value_or(0) == 0 || gpus.empty() || gpus.front().vendor != host::Vendor::amd) {
    return "";
  }
  if (const std::string variant = variant_for_gpus(task, world, false); !variant.empty()) {
    return "For HIP, run: " + same_run_with(task, {"--image", variant});
  }
  // AMD's Dockerfile is for ROCm 7.0. Older GPUs need a build of the site's.
  if (!host::supports_rocm(gpus.front(), "7.0")) {
    return task.execution.image.empty()
               ? ""
               : "For the GROMACS that is installed here, run: " + same_run_with(task, {"--runtime", "host"});
  }
  return "For HIP, run: git clone https://github.com/amd/InfinityHub-CI; " +
         same_run_with(task, {"--image", "./InfinityHub-CI/gromacs/docker"});
}

}  // namespace molrun::workloads
