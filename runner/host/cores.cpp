#include "host/cores.hpp"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <array>

#include "host/sysfs.hpp"

namespace molrun::host {

std::vector<int> allowed_cpus() {
  std::array<cpu_set_t, 8> mask{};  // one set holds only 1,024 CPUs
  if (::sched_getaffinity(0, sizeof mask, mask.data()) != 0) return {0};
  std::vector<int> cpus;
  for (std::size_t cpu = 0; cpu < 8 * sizeof mask; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data()) != 0) cpus.push_back(static_cast<int>(cpu));
  }
  return cpus;
}

std::vector<Core> cores_of(const std::vector<int>& cpus, const fs::path& root) {
  std::vector<Core> cores;
  for (const int cpu : cpus) {
    const fs::path folder = root / fmt::format("sys/devices/system/cpu/cpu{}", cpu);
    const std::string threads = read_attribute(folder / "topology/thread_siblings_list");
    const std::string name =
        fmt::format("core{}", parse_integer(threads.substr(0, threads.find_first_of(",-"))).value_or(cpu));
    Core* core = find_named(cores, name);
    if (core == nullptr) core = &cores.emplace_back(Core{.name = name});
    core->cpus.push_back(cpu);
    for (const auto& [node, link] : numbered_entries(folder, "node")) core->numa_node = node;
  }
  return cores;
}

std::string format_ranges(std::vector<int> cpus) {
  std::ranges::sort(cpus);
  Strings ranges;
  for (std::size_t first = 0, last = 0; first < cpus.size(); first = ++last) {
    while (last + 1 < cpus.size() && cpus[last + 1] == cpus[last] + 1) ++last;
    ranges.push_back(first == last ? std::to_string(cpus[first])
                                   : fmt::format("{}-{}", cpus[first], cpus[last]));
  }
  return join(ranges, ",");
}

}  // namespace molrun::host
