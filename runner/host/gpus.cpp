#include "host/gpus.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "host/gpu_models.hpp"
#include "host/processes.hpp"
#include "host/sysfs.hpp"

namespace molrun::host {
namespace {

// "gfx90a" for 90010.
std::string gfx_name(std::int64_t target_version) {
  return fmt::format("gfx{}{:x}{:x}", target_version / 10000, target_version / 100 % 100,
                     target_version % 100);
}

constexpr const char* kfd_folder = "sys/class/kfd/kfd";

// The device folders of the graphics driver, by PCI address.
using Cards = std::map<std::string, fs::path>;

Cards find_cards(const fs::path& root) {
  Cards cards;
  for (const auto& [number, card] : numbered_entries(root / "sys/class/drm", "card")) {
    const Fields uevent(read_attribute(card / "device/uevent"), '=');
    if (uevent.text("DRIVER") == "amdgpu") cards[uevent.text("PCI_SLOT_NAME")] = card / "device";
  }
  return cards;
}

std::optional<double> read_watts(const fs::path& device) {
  for (const auto& [number, monitor] : numbered_entries(device / "hwmon", "hwmon")) {
    for (const char* name : {"power1_average", "power1_input"}) {
      if (const auto microwatts = read_number(monitor / name)) return static_cast<double>(*microwatts) / 1e6;
    }
  }
  return std::nullopt;
}

void attach_card(Gpu& gpu, const fs::path& card) {
  gpu.card = card;
  gpu.compute_partition = read_attribute(card / "current_compute_partition");
  gpu.memory_partition = read_attribute(card / "current_memory_partition");
  gpu.reading = read_card(card);
  if (is_partition(gpu)) {
    gpu.reading.vram_used_bytes.reset();
  } else if (!gpu.vram_bytes) {
    gpu.vram_bytes = read_number(card / "mem_info_vram_total");
  }
}

std::optional<std::int64_t> read_vram(const fs::path& node) {
  std::int64_t total = 0;
  for (const auto& [number, bank] : numbered_entries(node / "mem_banks")) {
    const Fields properties(read_attribute(bank / "properties"), ' ');
    const bool is_vram = is_one_of(properties.text("heap_type"), {"1", "2"});  // public and private
    if (is_vram) {
      total += std::clamp<std::int64_t>(properties.number("size_in_bytes").value_or(0), 0, INT64_MAX / 1024);
    }
  }
  return total > 0 ? std::optional(total) : std::nullopt;
}

// Every process that has opened ROCm is listed for every GPU. Only one with memory there uses it.
std::vector<GpuUser> read_users(const fs::path& root, const std::string& gpu_id) {
  std::vector<GpuUser> users;
  for (const auto& [pid, folder] : numbered_entries(root / kfd_folder / "proc")) {
    const std::int64_t bytes = read_number(folder / ("vram_" + gpu_id)).value_or(0);
    if (bytes <= 0) continue;
    GpuUser& user = users.emplace_back(GpuUser{.pid = static_cast<int>(pid), .vram_bytes = bytes});
    if (root != "/") continue;  // a captured machine's pids are not ours
    user.user = process_owner(user.pid);
    user.command = read_attribute(fmt::format("/proc/{}/comm", pid));
  }
  return users;
}

std::string unless_zero(const std::string& id) { return id == "0" ? "" : id; }

Gpu read_node(const fs::path& node, const Fields& properties) {
  Gpu gpu{.render_minor = properties.number("drm_render_minor"),
          .xgmi_group = unless_zero(properties.text("hive_id")),
          .vram_bytes = read_vram(node)};
  if (const auto id = std::strtoull(properties.text("unique_id").c_str(), nullptr, 10)) {
    gpu.uuid = fmt::format("GPU-{:016x}", id);
  }
  if (const Fields link(read_attribute(node / "io_links/0/properties"), ' '); link.text("type") == "2") {
    gpu.numa_node = link.number("node_to");  // PCIe, to a processor
  }
  if (const auto target = properties.number("gfx_target_version"); target > 0) gpu.gfx = gfx_name(*target);
  identify(gpu, fmt::format("{:04x}", properties.number("device_id").value_or(0)));

  // A card that can be partitioned has the partition's number where the PCI function would be.
  const bool can_split = gpu.gfx.starts_with("gfx94") || gpu.gfx.starts_with("gfx95");
  if (const auto location = properties.number("location_id"); location > 0) {
    gpu.pci_address = fmt::format("{:04x}:{:02x}:{:02x}.{}", properties.number("domain").value_or(0),
                                  *location / 256 % 256, *location / 8 % 32, can_split ? 0 : *location % 8);
  }
  for (const std::string& id : {can_split ? gpu.pci_address : "", unless_zero(properties.text("unique_id")),
                                gpu.pci_address, fmt::format("renderD{}", *gpu.render_minor)}) {
    if (gpu.physical_id.empty()) gpu.physical_id = id;
  }
  return gpu;
}

void read_topology(const fs::path& root, GpuSurvey& survey) {
  for (const auto& [number, node] : numbered_entries(root / kfd_folder / "topology/nodes")) {
    const auto text = read_if_readable(node / "properties");
    const Fields properties(text.value_or(""), ' ');
    if (properties.number("simd_count") == 0) continue;  // a CPU
    if (properties.number("simd_count") > 0 && properties.number("drm_render_minor") > 0) {
      survey.gpus.push_back(read_node(node, properties));
      survey.gpus.back().users = read_users(root, read_attribute(node / "gpu_id"));
    } else if (!text && is_present(node / "properties")) {
      ++survey.hidden;  // the kernel refuses the read if a cgroup denies the device
    } else {
      survey.warnings.push_back(
          fmt::format("skipped {}: its properties are {}", node.string(), text ? "damaged" : "missing"));
    }
  }
}

void warn_of_missing_partitions(GpuSurvey& survey) {
  std::set<std::string> cards;
  for (const Gpu& gpu : survey.gpus) {
    const int expected = expected_partitions(gpu);
    if (gpu.partitions >= expected || !cards.insert(gpu.physical_id).second) continue;
    survey.warnings.push_back(fmt::format("the kernel lists only {} of the {} partitions of the {} at {}",
                                          gpu.partitions, expected, gpu.model, gpu.physical_id));
  }
}

void read_nvidia(const fs::path& root, GpuSurvey& survey) {
  std::error_code absent;
  const std::set<fs::path> folders(fs::directory_iterator(root / "proc/driver/nvidia/gpus", absent), {});
  for (const fs::path& folder : folders) {
    const Fields information(read_attribute(folder / "information"), ':');
    if (information.text("GPU Excluded") == "Yes") continue;
    if (information.text("Model").empty()) {
      survey.warnings.push_back(fmt::format("skipped {}: its information cannot be read", folder.string()));
      continue;
    }
    survey.gpus.push_back({.vendor = Vendor::nvidia,
                           .model = information.text("Model"),
                           .uuid = information.text("GPU UUID"),
                           .pci_address = folder.filename(),
                           .physical_id = folder.filename()});
  }
}

}  // namespace

GpuReading read_card(const fs::path& card) {
  return {read_number(card / "gpu_busy_percent"), read_number(card / "mem_info_vram_used"), read_watts(card)};
}

// The mode tells, even where a cgroup hides the other partitions.
bool is_partition(const Gpu& gpu) {
  return gpu.partitions > 1 || !is_one_of(gpu.compute_partition, {"", "SPX"});
}

bool is_in_use(const Gpu& gpu) {
  if (!gpu.users.empty()) return true;
  // Work that bypasses the compute driver shows only as load or memory. A desktop has a little of both.
  const GpuReading& now = gpu.reading;
  return !is_partition(gpu) &&
         (now.busy_percent >= 30 || (gpu.vram_bytes && now.vram_used_bytes > *gpu.vram_bytes / 2));
}

std::string unit_name(const Gpu& gpu) {
  return gpu.render_minor ? fmt::format("renderD{}", *gpu.render_minor) : gpu.pci_address;
}

std::string describe(const Gpu& gpu) {
  return gpu.gfx.empty() ? gpu.model : fmt::format("{} ({})", gpu.model, gpu.gfx);
}

GpuSurvey survey_gpus(const fs::path& root) {
  GpuSurvey survey;
  read_topology(root, survey);
  const Cards cards = find_cards(root);
  if (!cards.empty() && !is_present(root / kfd_folder / "topology")) {
    survey.warnings.emplace_back("the kernel has no compute driver (KFD), so ROCm cannot use these GPUs");
    for (const auto& [address, device] : cards) {
      survey.gpus.push_back({.pci_address = address, .physical_id = address});
      identify(survey.gpus.back(), replace_all(read_attribute(device / "device"), "0x", ""));
    }
  }
  read_nvidia(root, survey);
  // Where none can be opened, as in a capture, there is nothing to go by.
  const auto opens = [&](const Gpu& gpu) {
    return ::access((root / "dev/dri" / unit_name(gpu)).c_str(), R_OK | W_OK) == 0;
  };
  const bool opens_some = std::ranges::any_of(survey.gpus, opens);
  int index = 0;
  std::map<Vendor, int> ordinals;
  for (Gpu& gpu : survey.gpus) {
    gpu.index = index++;
    gpu.ordinal = opens_some && gpu.render_minor && !opens(gpu) ? -1 : ordinals[gpu.vendor]++;
    gpu.partitions = static_cast<int>(std::ranges::count(survey.gpus, gpu.physical_id, &Gpu::physical_id));
    if (cards.contains(gpu.pci_address)) attach_card(gpu, cards.at(gpu.pci_address));
  }
  if (survey.hidden == 0) warn_of_missing_partitions(survey);
  return survey;
}

}  // namespace molrun::host
