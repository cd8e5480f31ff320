#include "host/snapshot.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "host/cores.hpp"
#include "host/devices.hpp"
#include "host/rocm.hpp"
#include "host/sysfs.hpp"
#include "support/hash.hpp"
#include "support/json.hpp"
#include "support/pattern.hpp"

namespace molrun::host {
namespace {

constexpr const char* machine_file = "molrun-machine";
constexpr const char* kfd_nodes = "sys/class/kfd/kfd/topology/nodes";
constexpr int most_cpus = 1 << 16;

void copy_files(const fs::path& root, const fs::path& folder, const std::string& names, Snapshot& snapshot) {
  for (const std::string& name : words(names)) {
    if (const auto text = read_if_readable(folder / name)) {
      snapshot.files[(folder / name).lexically_relative(root)] = printable(*text);
    }
  }
}

void copy_topology(const fs::path& root, Snapshot& snapshot) {
  for (const char* folder : {"sys/class/kfd/", "sys/class/kfd/kfd/topology/"}) {
    if (is_present(root / folder)) snapshot.files[folder] = "";
  }
  for (const auto& node : numbered_entries(root / kfd_nodes)) {
    // Where a cgroup hides the GPU, the file is there but cannot be read. The same holds for a folder.
    const bool is_hidden =
        is_present(node.second / "properties") && !read_if_readable(node.second / "properties");
    snapshot.files[fmt::format("{}/{}/{}", kfd_nodes, node.first, is_hidden ? "properties/" : "")] = "";
    copy_files(root, node.second, "properties gpu_id name", snapshot);
    for (const char* list : {"io_links", "mem_banks"}) {
      for (const auto& entry : numbered_entries(node.second / list)) {
        copy_files(root, entry.second, "properties", snapshot);
      }
    }
    // That the GPU is in use bears on a plan. By whom does not, so all its users become one.
    const std::string name = "vram_" + read_attribute(node.second / "gpu_id");
    std::int64_t bytes = 0;
    for (const auto& process : numbered_entries(root / "sys/class/kfd/kfd/proc")) {
      bytes += read_number(process.second / name).value_or(0);
    }
    if (bytes > 0) snapshot.files["sys/class/kfd/kfd/proc/1/" + name] = std::to_string(bytes);
  }
}

void copy_cards(const fs::path& root, Snapshot& snapshot) {
  for (const auto& card : numbered_entries(root / "sys/class/drm", "card")) {
    copy_files(root, card.second / "device",
               "uevent device numa_node current_compute_partition current_memory_partition gpu_busy_percent "
               "mem_info_vram_total mem_info_vram_used vbios_version current_link_speed current_link_width "
               "max_link_speed max_link_width",
               snapshot);
    for (const auto& monitor : numbered_entries(card.second / "device/hwmon", "hwmon")) {
      copy_files(root, monitor.second, "power1_average power1_input power1_cap", snapshot);
    }
  }
  std::error_code absent;
  const Pattern is_gpu("^(1002|10DE):", Pattern::Use::match);
  for (const fs::path& device : fs::directory_iterator(root / "sys/bus/pci/devices", absent)) {
    if (is_gpu.matches(Fields(read_attribute(device / "uevent"), '=').text("PCI_ID"))) {
      copy_files(root, device, "uevent", snapshot);
    }
  }
  for (const fs::path& gpu : fs::directory_iterator(root / "proc/driver/nvidia/gpus", absent)) {
    copy_files(root, gpu, "information", snapshot);
  }
  copy_files(root, root, "sys/module/amdgpu/version", snapshot);
  if (has_cdi_spec(root)) snapshot.files["etc/cdi/nvidia.yaml"] = "kind: nvidia.com/gpu\n";
}

// Without dev/, all device files are taken on trust. So it is kept only if one cannot be opened, which is
// then left out.
void copy_devices(const fs::path& root, Snapshot& snapshot) {
  const Devices devices = devices_of(survey_gpus(root).gpus, root);
  if (devices.missing.empty() && devices.denied.empty()) return;
  snapshot.files["dev/"] = "";
  for (const Device& device : devices.files) {
    if (::access(device.source.c_str(), R_OK | W_OK) == 0) snapshot.files[device.target.relative_path()] = "";
  }
}

void copy_rocm(const fs::path& root, Snapshot& snapshot) {
  for (const RocmInstall& install : find_rocm(root)) {
    const std::string name = install.folder.filename();
    snapshot.files["opt/" + name + "/"] = "";
    copy_files(root, install.folder, ".info/version", snapshot);
    if (install.is_default && name != "rocm") snapshot.default_rocm = name;
  }
}

void copy_processors(const fs::path& root, Snapshot& snapshot) {
  const Machine machine = machine_at(root);
  snapshot.files[machine_file] = fmt::format(
      "host={}\nos={}\nkernel={}\ncpu_model={}\ncpus={}\nusable_cpus={}\nmemory_bytes={}\nallowed_cpus={}\n",
      machine.host, machine.os, machine.kernel, machine.cpu_model, machine.cpus, machine.usable_cpus,
      machine.memory_bytes, fmt::join(allowed_cpus_at(root), " "));
  for (const auto& node : numbered_entries(root / "sys/devices/system/node", "node")) {
    copy_files(root, node.second, "cpulist", snapshot);
  }
}

[[noreturn]] void reject_bundle(const std::string& why) {
  fail(Fault::usage, "it is not a bundle from molrun doctor: " + why,
       "name the file that molrun doctor --bundle wrote, or a folder that holds sys/");
}

void require_plain_path(const std::string& path) {
  static const Pattern plain(R"(^(\.?\w[\w.:+-]*/?)+$)", Pattern::Use::match);
  if (!plain.matches(path) || path.size() > 200) {
    reject_bundle("it holds the path '" + printable(path.substr(0, 200)) + "'");
  }
}

}  // namespace

Snapshot take_snapshot(const fs::path& root) {
  Snapshot snapshot;
  for (const auto copy : {copy_topology, copy_cards, copy_devices, copy_rocm, copy_processors}) {
    copy(root, snapshot);
  }
  return snapshot;
}

Snapshot parse_snapshot(const std::string& bundle) {
  Snapshot snapshot;
  try {
    const auto json = nlohmann::json::parse(bundle);
    if (json.at("kind") != bundle_kind) reject_bundle("it is of another kind");
    if (json.at("format").get<double>() > bundle_format) {
      fail(Fault::usage, "a newer molrun wrote this bundle", "upgrade molrun to read it");
    }
    json.at("sysroot").at("files").get_to(snapshot.files);
    json.at("sysroot").at("default_rocm").get_to(snapshot.default_rocm);
  } catch (const nlohmann::json::exception&) {
    reject_bundle("it is not JSON with the keys of one");
  }
  if (!snapshot.files.contains(machine_file)) reject_bundle("it describes no machine");
  for (const auto& file : snapshot.files) require_plain_path(file.first);
  if (!snapshot.default_rocm.empty()) require_plain_path(snapshot.default_rocm);
  return snapshot;
}

fs::path unpack_bundle(const fs::path& file, const fs::path& cache) {
  const std::string text = read_file(file);
  fs::path root = cache / sha256(text).substr(0, 16);
  if (is_snapshot(root)) return root;
  const Snapshot snapshot = parse_snapshot(text);
  const WorkFolder work(cache);
  const fs::path draft = work.path() / "root";
  for (const auto& [path, content] : snapshot.files) {
    make_folders((draft / path).parent_path());
    if (!path.ends_with('/') && !(std::ofstream(draft / path) << content << std::flush)) {
      fail_on_file("write", draft / path, errno);
    }
  }
  ::syncfs(File(draft, O_RDONLY).descriptor());  // once, where write_file would wait for each of thousands
  if (!snapshot.default_rocm.empty()) write_link(draft / "opt/rocm", snapshot.default_rocm);
  if (::rename(draft.c_str(), root.c_str()) != 0 && !is_snapshot(root)) fail_on_file("create", root, errno);
  return root;
}

bool is_snapshot(const fs::path& root) { return root != "/" && is_present(root / machine_file); }

Machine machine_at(const fs::path& root) {
  if (!is_snapshot(root)) return read_machine();
  const Fields fields(read_attribute(root / machine_file), '=');
  const auto count = [&](const char* key) {
    return static_cast<int>(std::clamp<std::int64_t>(fields.number(key).value_or(1), 1, most_cpus));
  };
  return {.host = fields.text("host"),
          .os = fields.text("os"),
          .kernel = fields.text("kernel"),
          .cpu_model = fields.text("cpu_model"),
          .cpus = count("cpus"),
          .usable_cpus = count("usable_cpus"),
          .memory_bytes = static_cast<std::uint64_t>(fields.number("memory_bytes").value_or(0))};
}

std::vector<int> allowed_cpus_at(const fs::path& root) {
  if (!is_snapshot(root)) return allowed_cpus();
  std::vector<int> cpus;
  for (const std::string& word :
       words(Fields(read_attribute(root / machine_file), '=').text("allowed_cpus"))) {
    cpus.push_back(static_cast<int>(std::clamp<std::int64_t>(parse_integer(word).value_or(0), 0, most_cpus)));
  }
  return cpus;
}

}  // namespace molrun::host
