#include "workloads/gromacs/site_build.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/gpu_models.hpp"
#include "host/slurm.hpp"
#include "plan/execution_environment.hpp"
#include "plan/variant_choice.hpp"
#include "runtimes/host_setup.hpp"
#include "runtimes/modules.hpp"
#include "support/console.hpp"
#include "support/pattern.hpp"
#include "support/places.hpp"
#include "support/version.hpp"
#include "workloads/gromacs/installation.hpp"

namespace molrun::workloads {
namespace {

constexpr std::size_t most_modules_to_try = 8;

// A GROMACS on the host that can use the site's GPUs, and how to get it on PATH.
struct HostBuild {
  catalog::HostSetup setup;
  std::string program;
  GromacsBuild build;
};

std::string release_in(const std::string& name) {
  return Pattern(R"((?i)gromacs.*?(20\d\d(?:\.\d+)?))").find_in(name).value_or("");
}

void sort_newest_first(Strings& names) {
  std::ranges::stable_sort(names, std::greater{},
                           [](const std::string& name) { return parse_version(release_in(name)); });
}

// The largest value that any point of the run has.
std::int64_t most_of(const plan::Request& request, const std::string& axis_name, int unswept) {
  const plan::Axis* axis = find_named(request.sweep, axis_name);
  std::int64_t most = axis != nullptr ? 0 : unswept;
  for (const std::string& value : axis != nullptr ? axis->values : Strings{}) {
    most = std::max(most, parse_integer(value).value_or(0));
  }
  return most;
}

bool has_chosen_software(const plan::Request& request, const catalog::Recipe& recipe) {
  return recipe.image != gromacs_image || !request.image.empty() || !request.venv.empty() ||
         !request.conda.empty() || !request.modules.empty() || !request.rocm.empty() ||
         !is_one_of(variable(request.params, "gmx"), {"", "gmx", "gmx_mpi"}) ||
         find_named(request.sweep, "image") != nullptr || find_named(request.sweep, "gmx") != nullptr;
}

// Such as gromacs-2026-hip-gfx950.sqsh, in the folder of a trusted user.
std::optional<fs::path> find_stored_build(const store::StorePaths& stores, const std::string& extension,
                                          const std::string& gfx) {
  Strings names;
  for (const fs::path& folder : extension.empty() ? std::vector<fs::path>{} : stores.folders("images")) {
    std::error_code absent;
    for (const fs::path& file : fs::directory_iterator(folder, absent)) {
      const Strings parts = split(store::slug_of(file.stem()), '-');
      if (file.extension() == extension && is_one_of("gromacs", parts) &&
          (is_one_of("hip", parts) || is_one_of("sycl", parts)) &&
          (is_one_of(gfx, parts) || !contains(join(parts, " "), "gfx"))) {
        names.push_back(file.filename());
      }
    }
  }
  std::ranges::sort(names);
  sort_newest_first(names);
  for (const std::string& name : names) {
    if (auto file = stores.find("images", name)) return file;
  }
  return std::nullopt;
}

// Tries set-ups of the host for a GROMACS that can use the GPU.
class HostBuildSearch {
 public:
  HostBuildSearch(const plan::Request& request, std::string gfx, const Environment& environment)
      : request_(request), gfx_(std::move(gfx)), environment_(environment) {}

  [[nodiscard]] std::optional<HostBuild> find() const {
    if (request_.site.environments.contains(gromacs_image)) {
      if (auto named = examine(request_.site.environments.at(gromacs_image))) return named;
    }
    if (!plan::uses_queue(request_) || !host::has_slurm(environment_)) return std::nullopt;
    const bool is_on_host = request_.runtime == runtimes::containerless_runtime();
    if (is_on_host && examine({})) return std::nullopt;  // the one on PATH will do
    // In a hierarchy of modules, a program shows only once its compiler and its MPI are loaded.
    for (const Strings& loaded : {Strings{}, Strings{"rocm"}, Strings{"rocm", "openmpi"}}) {
      if (auto best = best_module(loaded)) return best;
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] std::optional<HostBuild> examine(const catalog::HostSetup& setup) const {
    const bool needs_mpi = most_of(request_, "nodes", request_.nodes.value_or(1)) > 1 ||
                           variable(request_.params, "gmx") == "gmx_mpi";
    for (const std::string& program : needs_mpi ? Strings{"gmx_mpi"} : Strings{"gmx", "gmx_mpi"}) {
      const Output output =
          runtimes::capture_with(setup, {"sh", installed_folder() / "libexec/gromacs-build.sh", program},
                                 request_.site.cluster, environment_);
      auto build = output.exit_code == 0 ? parse_native_build(output.out, gfx_) : std::nullopt;
      if (!build) continue;
      if (build->release.empty()) build->release = release_in(join(setup.modules, " "));
      return HostBuild{setup, program, *build};
    }
    return std::nullopt;
  }

  // The one that can offload most, and of those the newest.
  [[nodiscard]] std::optional<HostBuild> best_module(const Strings& loaded) const {
    Strings names = runtimes::available_modules("gromacs", loaded, request_.site.cluster, environment_);
    sort_newest_first(names);
    names.resize(std::min(names.size(), most_modules_to_try));
    std::optional<HostBuild> best;
    for (const std::string& name : names) {
      Strings modules = loaded;
      modules.push_back(name);
      const auto found = examine({.modules = modules});
      if (found && (!best || found->build.obstacles().size() < best->build.obstacles().size())) best = found;
      if (best && best->build.obstacles().empty()) break;
    }
    return best;
  }

  const plan::Request& request_;
  std::string gfx_;
  const Environment& environment_;
};

}  // namespace

void prefer_site_build(plan::Request& request, const catalog::Recipe& recipe, bool may_change_runtime,
                       const plan::World& world) {
  const int gpus = request.gpus.value_or(request.all_gpus ? 1 : recipe.gpus);
  if (request.site.gpu.empty() || most_of(request, "gpus", gpus) == 0 ||
      has_chosen_software(request, recipe)) {
    return;
  }
  const host::Gpu gpu = host::gpu_of_model(request.site.gpu);
  if (gpu.vendor != host::Vendor::amd) return;
  const auto runtime = runtimes::make_runtime(request.runtime, world.environment);
  if (runtimes::uses_images(*runtime)) {
    const plan::VariantChoice own = plan::choose_variant(world.catalog.variants(gromacs_image), {.gpu = gpu});
    if (request.site.images.contains(gromacs_image) || (!own.problem && !uses_opencl(own.image))) return;
    if (const auto file = find_stored_build(plan::stores_of(request, world.environment),
                                            runtime->image_extension(), gpu.gfx)) {
      say("using the site's " + file->string() +
          " for GROMACS, which its name says is built for HIP or SYCL");
      request.site.images[gromacs_image] = *file;
      return;
    }
    const auto is_moved = [](const catalog::Mount& bind) { return bind.source != bind.target; };
    if (!may_change_runtime || std::ranges::any_of(request.binds, is_moved)) return;
  } else if (request.site.environments.contains(gromacs_image) ||
             (!may_change_runtime && has_program(world.environment, "gmx"))) {
    return;
  }
  const auto found = HostBuildSearch(request, gpu.gfx, world.environment).find();
  if (!found) return;
  say(fmt::format("using the site's GROMACS for {}, without a container: {}", found->build.gpu_api,
                  runtimes::describe(found->setup)));
  request.runtime = runtimes::containerless_runtime();
  request.site.environments[gromacs_image] = found->setup;
  if (found->program != "gmx") request.params["gmx"] = found->program;
}

}  // namespace molrun::workloads
