// The GPUs, their device files, and whether the software at hand fits them.
#include <fmt/core.h>

#include <algorithm>

#include "doctor/doctor.hpp"
#include "host/devices.hpp"
#include "host/gpu_models.hpp"
#include "host/rocm.hpp"
#include "plan/gpu_offer.hpp"
#include "plan/variant_choice.hpp"
#include "store/hip_module.hpp"
#include "support/console.hpp"

namespace molrun::doctor {
namespace {

CheckResult check_access(const DoctorContext& context, const plan::GpuKind& kind) {
  const host::Devices devices = host::devices_of(kind, context.root);
  if (!devices.missing.empty()) return {"devices", Health::failed, devices.missing.front()};
  if (devices.denied.empty()) {
    return {
        "devices", Health::ok, {"you may open /dev/kfd and " + count_of(std::ssize(kind), "render node")}};
  }
  const bool is_needed =
      !runtimes::make_runtime(context.request.runtime, context.world.environment)->opens_any_device();
  return {"devices", is_needed ? Health::failed : Health::warning, devices.denied.front()};
}

CheckResult check_count(const DoctorContext& context, const host::GpuSurvey& survey,
                        const plan::GpuKind& kind) {
  const std::string found = fmt::format("{} of {}", kind.size(), describe(kind.front()));
  std::map<std::string, int> cards;  // with the partitions that each should have
  for (const host::Gpu& gpu : kind) cards[gpu.physical_id] = std::max(1, host::expected_partitions(gpu));
  int expected = 0;
  for (const auto& card : cards) expected += card.second;
  if (kind.size() == survey.gpus.size()) expected = std::max(expected, context.site.cluster.gpus_per_node);
  if (survey.hidden > 0 || std::ssize(kind) >= expected) return {"GPUs", Health::ok, {found}};
  return {"GPUs",
          Health::warning,
          {fmt::format("{}, but there should be {}", found, expected),
           "runs can use the others; show this and the output of dmesg to an administrator"}};
}

CheckResult check_rocm(const DoctorContext& context, const host::Gpu& gpu) {
  const std::vector<host::RocmInstall> installs = host::find_rocm(context.root);
  if (installs.empty()) return {"ROCm", Health::ok, {"none in /opt; images bring their own"}};
  Strings fitting;
  for (const host::RocmInstall& install : installs) {
    if (host::supports_rocm(gpu, install.version)) fitting.push_back(install.version);
  }
  const auto usual = host::pick_rocm(installs, context.request.rocm);
  if (!fitting.empty() && (!usual || host::supports_rocm(gpu, usual->version))) {
    return {"ROCm",
            Health::ok,
            {fmt::format("{} in /opt for {}{}", join(fitting, ", "), gpu.model,
                         usual ? "; the default is " + usual->version : "")}};
  }
  return {"ROCm",
          runtimes::runtime_kind(context.request.runtime).has_containers ? Health::warning : Health::failed,
          {fmt::format("{} takes {}, but the host has {}", describe(gpu), host::describe_rocm_range(gpu),
                       usual.value_or(installs.back()).version),
           fitting.empty() ? "run in a container, whose image brings a version that fits"
                           : "with --runtime host, add --rocm " + fitting.back()}};
}

// Only a warning, since analyses also run on the CPU. It leaves the GPU alone, which someone else may hold.
CheckResult check_kernels(const DoctorContext& context, const host::Gpu& gpu) {
  try {
    const analysis::GpuCode code = store::find_gpu_code(gpu, context.world.environment);
    return {
        "kernels",
        Health::ok,
        {fmt::format("molrun analyze has code for {}, and loads {}", describe(gpu), code.runtime.string())}};
  } catch (const Error& error) {
    return {"kernels", Health::warning, error.problem()};
  }
}

void check_images(const DoctorContext& context, const host::Gpu& gpu, CheckResults& findings) {
  const catalog::Catalog& catalog = context.world.catalog;
  const auto usual = host::pick_rocm(host::find_rocm(context.root), "");
  for (const std::string& name : keys_of(catalog.entries(catalog::Kind::image))) {
    if (context.request.site.images.contains(name)) continue;
    std::vector<catalog::Image> variants;
    or_warn([&] { variants = catalog.variants(name); });
    if (std::ranges::all_of(variants, &std::string::empty, &catalog::Image::rocm)) continue;
    const plan::VariantChoice choice = plan::choose_variant(
        variants, {.gpu = gpu, .host_rocm = usual ? usual->version : context.request.site.rocm});
    if (choice.problem) {
      findings.push_back({"image", Health::warning, *choice.problem});
    } else if (!choice.warning.empty()) {
      findings.push_back(
          {"image", Health::warning, {choice.warning, "try it; if it fails, name another with --image"}});
    } else {
      findings.push_back({"image", Health::ok, {catalog::full_name(choice.image) + " fits " + gpu.model}});
    }
  }
}

}  // namespace

void check_gpus(const DoctorContext& context, CheckResults& findings) {
  if (plan::is_remote(context.request, context.world.environment)) return;  // a login node has none
  const host::GpuSurvey survey = host::survey_gpus(context.root);
  const bool has_driver = std::ranges::all_of(
      survey.gpus, [](const host::Gpu& gpu) { return gpu.vendor != host::Vendor::amd || gpu.render_minor; });
  for (const std::string& warning : survey.warnings) {
    findings.push_back(
        {"GPUs",
         has_driver ? Health::warning : Health::failed,
         {warning, has_driver
                       ? "if it is meant for you, show this and the output of dmesg to an administrator"
                       : "an administrator installs AMD's driver, amdgpu-dkms"}});
  }
  if (survey.gpus.empty() && survey.hidden > 0) {
    findings.push_back({"GPUs",
                        Health::warning,
                        {"this job or container was given none of the machine's GPUs",
                         "to check one, get an allocation with --gres=gpu:1"}});
  } else if (survey.gpus.empty()) {
    const std::string& expected = context.site.gpu;
    findings.push_back(
        {"GPUs",
         expected.empty() ? Health::warning : Health::failed,
         {expected.empty() ? "none found"
                           : fmt::format("none found, but site {} has {}", context.site.name, expected),
          "if this machine has one, an administrator loads its driver: modprobe amdgpu; --gpus 0 runs on the "
          "CPU"}});
  }
  for (const plan::GpuKind& kind : plan::by_kind(survey.gpus)) {
    const host::Gpu& gpu = kind.front();
    findings.push_back(check_count(context, survey, kind));
    if (gpu.vendor == host::Vendor::amd && has_driver) {
      findings.push_back(check_access(context, kind));
      findings.push_back(check_rocm(context, gpu));
    }
    if (has_driver) findings.push_back(check_kernels(context, gpu));
    check_images(context, gpu, findings);
  }
}

}  // namespace molrun::doctor
