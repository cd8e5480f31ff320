#include "workloads/node_check/node.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "host/sysfs.hpp"
#include "plan/gpu_offer.hpp"

namespace molrun::workloads {
namespace {

// The PCI addresses of cards like these, which the compute driver does not list.
std::set<std::string> cards_without_driver(const std::vector<host::Gpu>& gpus, const fs::path& root) {
  const fs::path bus = root / "sys/bus/pci/devices";
  const auto read = [&](const fs::path& address) {
    return host::Fields(host::read_attribute(bus / address / "uevent"), '=');
  };
  std::set<std::string> addresses;
  const std::string id = gpus.empty() ? "" : read(gpus.front().pci_address).text("PCI_ID");
  if (id.empty()) return addresses;
  std::error_code absent;
  for (const fs::path& folder : fs::directory_iterator(bus, absent)) {
    const std::string address = folder.filename();
    const host::Fields card = read(address);
    const bool is_for_a_guest = card.text("DRIVER") == "vfio-pci";
    if (card.text("PCI_ID") == id && !is_for_a_guest &&
        std::ranges::count(gpus, address, &host::Gpu::pci_address) == 0) {
      addresses.insert(address);
    }
  }
  return addresses;
}

Strings signs_of_missing_gpus(const plan::Task& task, const host::GpuSurvey& survey) {
  const std::vector<plan::GpuKind> kinds = plan::by_kind(survey.gpus);
  const plan::GpuKind found = kinds.empty() ? plan::GpuKind{} : kinds.front();  // not built-in graphics
  const std::string has = "the node has " + count_of(std::ssize(found), "GPU");
  const bool checks_gpus = task.request.gpus > 0;
  Strings signs = checks_gpus ? survey.warnings : Strings{};
  if (const auto expected = parse_integer(variable(task.request.params, "expect_gpus"));
      expected && *expected != std::ssize(found)) {
    signs.push_back(fmt::format("{}, and not {}", has, *expected));
  }
  if (task.asked.gpus > task.request.gpus) {
    signs.push_back(fmt::format("the run was given {} GPUs, but finds only {}", *task.asked.gpus,
                                task.request.gpus.value_or(0)));
  }
  if (!checks_gpus || survey.hidden > 0) return signs;  // a job's cgroup hides the GPUs of others
  for (const std::string& address : cards_without_driver(found, task.execution.lease_request.root)) {
    signs.push_back("the card at " + address +
                    " is on the PCI bus, but the driver does not offer it; see dmesg");
  }
  return signs;
}

}  // namespace

CheckedNode inspect_node(const plan::Task& task, const Environment& environment) {
  const host::Machine& machine = task.facts.machine;
  CheckedNode node{
      .name = variable(environment, "SLURMD_NODENAME"),
      .gpus = host::likely_grant(task.execution.lease_request).gpus,
      .hardware = fmt::format("{} of {}", count_of(machine.usable_cpus, "CPU"), machine.cpu_model)};
  if (node.name.empty()) node.name = machine.host;
  if (!node.gpus.empty()) {
    node.hardware = fmt::format("{} of {}", node.gpus.size(), node.gpus.front().model);
    if (host::is_partition(node.gpus.front())) node.hardware += " " + node.gpus.front().compute_partition;
  }
  if (task.execution.is_remote) return node;
  const host::GpuSurvey survey = host::survey_gpus(task.execution.lease_request.root);
  node.missing = signs_of_missing_gpus(task, survey);
  for (const host::Gpu& gpu : survey.gpus) {
    if (std::ranges::count(node.gpus, gpu.index, &host::Gpu::index) == 0) {
      node.unchecked.push_back(fmt::format("GPU {}", gpu.index));
    }
  }
  return node;
}

std::string device_name(const CheckedNode& node, int place) {
  if (place >= std::ssize(node.gpus)) return "CPU";
  return fmt::format("GPU {}", node.gpus[static_cast<std::size_t>(place)].index);
}

}  // namespace molrun::workloads
