#include "plan/gpu_offer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/devices.hpp"
#include "host/gpu_models.hpp"
#include "host/slurm.hpp"
#include "host/sysfs.hpp"
#include "host/visibility.hpp"
#include "plan/cluster_fit.hpp"

namespace molrun::plan {
namespace {

constexpr const char* without_gpus = "--gpus 0 runs on the CPU";

Problem no_gpu(const fs::path& root) {
  return {is_present(root / "sys/class/kfd")
              ? "the kernel lists no GPU that this process may use"
              : "this machine has no AMD GPU (there is no /sys/class/kfd), and no NVIDIA one",
          std::string("run it on a machine with GPUs, or from a cluster's login node with --site; ") +
              without_gpus};
}

std::optional<Problem> why_unusable(const host::Gpu& gpu, const runtimes::Runtime& runtime,
                                    const fs::path& root) {
  if (gpu.vendor == host::Vendor::amd && !gpu.render_minor) {
    return Problem{"the kernel has no compute driver (KFD) for its " + gpu.model,
                   std::string("an administrator installs AMD's driver, amdgpu-dkms; ") + without_gpus};
  }
  const host::Devices devices = host::devices_of({gpu}, root);
  if (!devices.missing.empty()) return devices.missing.front();
  if (!devices.denied.empty() && !runtime.opens_any_device()) return devices.denied.front();
  return std::nullopt;
}

Problem hidden_by_variables(const Environment& environment, std::size_t visible) {
  Strings settings;
  for (const std::string& name : host::visibility_variables()) {
    if (environment.contains(name)) settings.push_back(name + "=" + shell_quote(environment.at(name)));
  }
  return {fmt::format("{} leaves {} visible", join(settings, " "),
                      count_of(static_cast<std::int64_t>(visible), "GPU")),
          "ask for fewer; or unset it, unless a batch system has set it"};
}

// So that a site's run can be planned from any machine.
GpuKind stand_ins(const std::string& model, int count) {
  GpuKind gpus(static_cast<std::size_t>(count), host::gpu_of_model(model));
  for (int index = 0; host::Gpu & gpu : gpus) {
    gpu.render_minor = 128 + index;
    gpu.index = gpu.ordinal = index++;
  }
  return gpus;
}

Environment variables_of(const Request& request, const Environment& environment) {
  Environment variables = request.env;
  variables.insert(environment.begin(), environment.end());
  return variables;
}

std::vector<host::Gpu> among_ids(std::vector<host::Gpu> gpus, const std::vector<int>& ids) {
  std::erase_if(
      gpus, [&](const host::Gpu& gpu) { return !ids.empty() && std::ranges::count(ids, gpu.index) == 0; });
  return gpus;
}

std::optional<Problem> find_absent_id(const std::vector<host::Gpu>& gpus, const std::vector<int>& ids) {
  const auto absent = std::ranges::find_if(ids, [&](int id) { return id >= std::ssize(gpus); });
  if (absent == ids.end() || gpus.empty()) return std::nullopt;
  return Problem{fmt::format("--gpu-ids: there is no GPU {}; this machine has {}, numbered from 0", *absent,
                             count_of(std::ssize(gpus), "GPU")),
                 "molrun gpus shows their numbers"};
}

// Of a machine whose GPUs are too few, or are of different kinds.
Problem too_few(const std::vector<GpuKind>& kinds, const Request& request) {
  Strings counts;
  for (const GpuKind& kind : kinds) {
    counts.push_back(fmt::format("{} of {}", kind.size(), describe(kind.front())));
  }
  return {(request.gpu_ids.empty() ? "this machine has only " : "--gpu-ids names ") + join(counts, ", and "),
          counts.size() > 1 ? "ask for fewer: a run's GPUs are of one kind" : "ask for fewer"};
}

// Whether the site's profile names a GPU of which this machine has none.
bool lacks_sites_gpu(const std::vector<host::Gpu>& gpus, const Request& request) {
  return !request.site.gpu.empty() &&
         std::ranges::count(gpus, host::gpu_of_model(request.site.gpu).gfx, &host::Gpu::gfx) == 0;
}

}  // namespace

std::vector<GpuKind> by_kind(const std::vector<host::Gpu>& gpus) {
  std::vector<GpuKind> kinds;
  for (const host::Gpu& gpu : gpus) {
    const auto kind =
        std::ranges::find(kinds, describe(gpu), [](const GpuKind& known) { return describe(known.front()); });
    (kind == kinds.end() ? kinds.emplace_back() : *kind).push_back(gpu);
  }
  // A processor's built-in graphics come last, after any model that molrun knows and after NVIDIA's.
  std::ranges::stable_sort(kinds, std::greater(), [](const GpuKind& kind) {
    return std::tuple(kind[0].model.starts_with("Instinct"), kind[0].vendor == host::Vendor::nvidia,
                      kind[0].vram_bytes);
  });
  return kinds;
}

GpuOffer site_gpus(const Request& request) {
  if (request.site.gpu.empty()) return {};
  return {.kinds = {stand_ins(request.site.gpu, request.gpus.value_or(0))}};
}

std::optional<int> count_visible_gpus(const Request& request, const Environment& environment) {
  if (is_remote(request, environment)) return std::nullopt;
  const std::vector<GpuKind> kinds = by_kind(host::visible_gpus(
      host::survey_gpus(host::system_root(environment)).gpus, variables_of(request, environment)));
  return kinds.empty() ? std::nullopt : std::optional(static_cast<int>(kinds.front().size()));
}

int count_all_gpus(const Request& request, const Environment& environment, bool gpus_elsewhere) {
  const auto allocation = host::allocation_of(environment);
  if (allocation && allocation->gpus > 0 && !gpus_elsewhere) return allocation->gpus;
  const auto visible = gpus_elsewhere ? std::nullopt : count_visible_gpus(request, environment);
  return visible.value_or(std::max(1, gpus_on_node(request)));
}

GpuOffer offer_gpus(const Request& request, const runtimes::Runtime& runtime,
                    const Environment& environment) {
  const int count = request.gpus.value_or(0);
  const fs::path root = host::system_root(environment);
  const Environment variables = variables_of(request, environment);
  const auto has_enough = [&](const std::vector<host::Gpu>& gpus) {
    return std::ranges::any_of(by_kind(gpus), [&](const GpuKind& kind) { return std::ssize(kind) >= count; });
  };

  const host::GpuSurvey survey = host::survey_gpus(root);
  const std::vector<host::Gpu> visible =
      among_ids(host::visible_gpus(survey.gpus, variables), request.gpu_ids);
  std::vector<host::Gpu> usable;
  GpuOffer offer{.warnings = survey.warnings};
  if (!survey.gpus.empty()) offer.on_machine = static_cast<int>(by_kind(survey.gpus).front().size());
  offer.problem = find_absent_id(survey.gpus, request.gpu_ids);
  if (offer.problem) return offer;
  for (const host::Gpu& gpu : visible) {
    const auto problem = why_unusable(gpu, runtime, root);
    if (!problem) usable.push_back(gpu);
    if (!offer.problem) offer.problem = problem;
  }
  if (has_enough(usable)) {
    offer.problem.reset();
    offer.kinds = by_kind(usable);
    std::erase_if(offer.kinds, [&](const GpuKind& kind) { return std::ssize(kind) < count; });
    return offer;
  }

  const std::vector<host::Gpu> named = among_ids(survey.gpus, request.gpu_ids);
  offer.kinds = by_kind(named);
  if (survey.gpus.empty()) {
    offer.problem = no_gpu(root);
  } else if (!has_enough(named)) {
    offer.problem = too_few(offer.kinds, request);
  } else if (!has_enough(visible)) {
    offer.problem = hidden_by_variables(variables, visible.size());
  }
  offer.are_stand_ins = !has_enough(named) && lacks_sites_gpu(survey.gpus, request);
  if (offer.are_stand_ins) offer.kinds = site_gpus(request).kinds;
  const std::string asked = request.all_gpus ? "all GPUs are"
                            : count == 1     ? "1 GPU is"
                                             : count_of(count, "GPU") + " are";
  offer.problem->message = asked + " asked for, but " + offer.problem->message;
  return offer;
}

}  // namespace molrun::plan
