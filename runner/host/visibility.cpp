#include "host/visibility.hpp"

#include <algorithm>

namespace molrun::host {
namespace {

constexpr const char* rocr = "ROCR_VISIBLE_DEVICES";
constexpr const char* hip = "HIP_VISIBLE_DEVICES";
constexpr const char* cuda = "CUDA_VISIBLE_DEVICES";

// The list holds positions, or the beginnings of UUIDs. Both vendors stop at the first entry that is wrong.
std::vector<Gpu> filter(std::vector<Gpu> gpus, const Environment& environment, const std::string& name) {
  if (!environment.contains(name)) return gpus;
  std::erase_if(gpus, [](const Gpu& gpu) { return gpu.ordinal < 0; });
  std::vector<Gpu> kept;
  for (const std::string& entry : split(environment.at(name), ',')) {
    const std::string text = lower_case(trim(entry));
    const auto gpu = std::ranges::find_if(gpus, [&](const Gpu& candidate) {
      return text.starts_with("gpu-") ? lower_case(candidate.uuid).starts_with(text)
                                      : parse_integer(text) == &candidate - gpus.data();
    });
    if (gpu == gpus.end() || std::ranges::count(kept, gpu->index, &Gpu::index) > 0) break;
    kept.push_back(*gpu);
  }
  return kept;
}

std::vector<Gpu> of_vendor(std::vector<Gpu> gpus, Vendor vendor) {
  std::erase_if(gpus, [&](const Gpu& gpu) { return gpu.vendor != vendor; });
  return gpus;
}

std::string ordinals(const std::vector<Gpu>& gpus) {
  Strings numbers;
  for (const Gpu& gpu : gpus) numbers.push_back(std::to_string(gpu.ordinal));
  return join(numbers, ",");
}

}  // namespace

Strings overruling_variables(const Environment& wanted) {
  Strings names = visibility_variables();
  for (const char* name : {"MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"}) {
    if (!wanted.contains(name)) names.emplace_back(name);
  }
  return names;
}

std::vector<Gpu> visible_gpus(const std::vector<Gpu>& all, const Environment& environment) {
  std::vector<Gpu> visible = filter(of_vendor(all, Vendor::amd), environment, rocr);
  // Slurm may set two of them to one list, and means it once.
  const std::string second = environment.contains(hip)    ? hip
                             : environment.contains(cuda) ? cuda
                                                          : "GPU_DEVICE_ORDINAL";
  if (!environment.contains(rocr) || environment.at(rocr) != variable(environment, second)) {
    visible = filter(visible, environment, second);
  }
  std::ranges::copy(filter(of_vendor(all, Vendor::nvidia), environment, cuda), std::back_inserter(visible));
  return visible;
}

Environment showing_only(const std::vector<Gpu>& gpus) {
  Environment variables{{rocr, ordinals(of_vendor(gpus, Vendor::amd))}};
  // ROCm reads CUDA's variable too, so that one is set only where ROCm is to see nothing.
  if (variables.at(rocr).empty()) variables[cuda] = ordinals(gpus);
  if (!variable(variables, cuda).empty()) variables["CUDA_DEVICE_ORDER"] = "PCI_BUS_ID";
  return variables;
}

}  // namespace molrun::host
