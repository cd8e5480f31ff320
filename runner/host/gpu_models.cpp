#include "host/gpu_models.hpp"

#include "embedded/amd_gpus_txt.hpp"
#include "support/error.hpp"
#include "support/version.hpp"

namespace molrun::host {
namespace {

struct Model {
  std::string device_id;
  std::string gfx;
  Strings rocm;  // oldest and newest
  std::string name;
};

std::vector<Model> read_models() {
  std::vector<Model> models;
  for (const std::string& line : split(embedded::amd_gpus_txt, '\n')) {
    const Strings fields = words(line);
    if (fields.empty() || fields[0] == "#") continue;
    models.push_back(
        {fields[0], fields[1], split(fields[2], '-'), join({fields.begin() + 3, fields.end()}, " ")});
  }
  return models;
}

const std::vector<Model>& models() {
  static const std::vector<Model> known = read_models();
  return known;
}

}  // namespace

void identify(Gpu& gpu, const std::string& pci_device_id) {
  auto model = std::ranges::find(models(), pci_device_id, &Model::device_id);
  gpu.model = model != models().end() ? model->name : "AMD device " + pci_device_id;
  if (model == models().end()) model = std::ranges::find(models(), gpu.gfx, &Model::gfx);
  if (model == models().end()) return;
  if (gpu.gfx.empty()) gpu.gfx = model->gfx;
  gpu.oldest_rocm = model->rocm.front();
  gpu.newest_rocm = model->rocm.back();
}

Gpu gpu_of_model(const std::string& name) {
  if (name == "nvidia") return {.vendor = Vendor::nvidia, .model = "NVIDIA GPU"};
  Gpu gpu;
  Strings known;
  for (const Model& model : models()) {
    const Strings names = split(words(model.name).at(1), '/');
    for (const std::string& each : names) {
      if (model.name.starts_with("Instinct") && !is_one_of(each, known)) known.push_back(each);
    }
    if (!is_one_of(name, known) && name != model.gfx && name != model.name) continue;
    identify(gpu, model.device_id);
    return gpu;
  }
  if (!name.starts_with("gfx")) {
    fail(Fault::usage, "unknown GPU '" + name + "'",
         suggest(name, known) + " (or give its target, such as gfx1100; or nvidia)");
  }
  return {.model = "AMD GPU", .gfx = name};
}

std::string model_among(const Strings& labels) {
  for (const std::string& label : labels) {
    const Strings parts = words(replace_all(replace_all(lower_case(label), "_", " "), "-", " "));
    for (const Model& model : models()) {
      for (const std::string& name : split(words(model.name).at(1), '/')) {
        if (name.starts_with("MI") && is_one_of(lower_case(name), parts)) return name;
      }
      if (is_one_of(model.gfx, parts)) return model.gfx;
    }
  }
  return "";
}

// Without it, RCCL is slow on these targets, or refuses to start.
Environment variables_for(const Gpu& gpu) {
  if (!is_one_of(gpu.gfx, {"gfx942", "gfx950"})) return {};
  return {{"HSA_NO_SCRATCH_RECLAIM", "1"}};
}

// The partitions share the card's compute dies equally. A virtual function (VF) has only some of them.
int expected_partitions(const Gpu& gpu) {
  if (!gpu.model.starts_with("Instinct MI3") || gpu.model.ends_with("VF")) return 0;
  const int dies = gpu.model.ends_with("MI300A") ? 6 : gpu.model.ends_with("MI308X") ? 4 : 8;
  const std::map<std::string, int> of_mode{{"SPX", 1}, {"DPX", 2}, {"TPX", 3}, {"QPX", 4}, {"CPX", dies}};
  if (of_mode.contains(gpu.compute_partition)) return of_mode.at(gpu.compute_partition);
  int count = gpu.partitions;
  while (count < dies && dies % count != 0) ++count;
  return count;
}

bool supports_rocm(const Gpu& gpu, const std::string& version) {
  const auto is_before = [](const std::string& earlier, const std::string& later) {
    const Version a = parse_version(earlier);
    const Version b = parse_version(later);
    return !a.empty() && a < b && !agree(a, b);
  };
  return !is_before(version, gpu.oldest_rocm) && !is_before(gpu.newest_rocm, version);
}

std::string describe_rocm_range(const Gpu& gpu) {
  return "ROCm" + (gpu.oldest_rocm.empty() ? "" : " from " + gpu.oldest_rocm) +
         (gpu.newest_rocm.empty() ? "" : " up to " + gpu.newest_rocm);
}

}  // namespace molrun::host
