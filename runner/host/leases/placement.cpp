#include "host/leases/placement.hpp"

#include <algorithm>
#include <climits>
#include <map>

namespace molrun::host {
namespace {

int distance(const Gpu& a, const Gpu& b) {
  if (a.index == b.index) return 0;
  if (a.physical_id == b.physical_id) return 1;
  if (!a.xgmi_group.empty() && a.xgmi_group == b.xgmi_group) return 2;
  return a.numa_node && a.numa_node == b.numa_node ? 3 : 4;
}

}  // namespace

std::string describe(const Grant& grant) {
  Strings parts;
  const auto add = [&](const std::string& noun, const std::vector<int>& numbers) {
    if (!numbers.empty()) parts.push_back(noun + (numbers.size() > 1 ? "s " : " ") + format_ranges(numbers));
  };
  std::vector<int> indices;
  std::ranges::transform(grant.gpus, std::back_inserter(indices), &Gpu::index);
  add("GPU", indices);
  add("CPU", grant.cpus);
  return " on " + join(parts, " and ");
}

std::vector<Gpu> nearest_gpus(const std::vector<Gpu>& free, int count) {
  if (std::ssize(free) <= count) return free;
  std::vector<const Gpu*> best;
  std::pair best_cost(INT_MAX, 0);
  for (const Gpu& anchor : free) {
    std::multimap<int, const Gpu*> by_distance;
    for (const Gpu& gpu : free) by_distance.emplace(distance(anchor, gpu), &gpu);
    std::vector<const Gpu*> chosen;
    std::pair cost(0, 0);  // among the chosen; and the less the farther the rest are
    for (const auto& [away, gpu] : by_distance) {
      if (std::ssize(chosen) == count) {
        cost.second -= away;
        continue;
      }
      for (const Gpu* other : chosen) cost.first += distance(*other, *gpu);
      chosen.push_back(gpu);
    }
    if (cost < best_cost) std::tie(best_cost, best) = std::tie(cost, chosen);
  }
  std::vector<Gpu> gpus;
  std::ranges::copy_if(free, std::back_inserter(gpus),
                       [&](const Gpu& gpu) { return std::ranges::count(best, &gpu) > 0; });
  return gpus;
}

std::vector<Core> nearest_cores(std::vector<Core> free, int count, const std::vector<Gpu>& gpus) {
  std::ranges::stable_sort(free, {}, [&](const Core& core) {
    return std::pair(std::ranges::count(gpus, core.numa_node, &Gpu::numa_node) == 0, core.numa_node);
  });
  free.resize(std::min(free.size(), static_cast<std::size_t>(count)));
  return free;
}

int cores_needed(const std::vector<Core>& cores, int cpus) {
  std::vector<int> sizes;
  sizes.reserve(cores.size());
  for (const Core& core : cores) sizes.push_back(static_cast<int>(core.cpus.size()));
  std::ranges::sort(sizes);
  int needed = 0;
  for (auto size = sizes.begin(); size != sizes.end() && cpus > 0; ++size, ++needed) cpus -= *size;
  return needed;
}

std::vector<int> cpus_of(const std::vector<Core>& cores, int most) {
  std::multimap<std::size_t, int> by_thread;
  for (const Core& core : cores) {
    for (std::size_t thread = 0; thread < core.cpus.size(); ++thread) {
      by_thread.emplace(thread, core.cpus[thread]);
    }
  }
  std::vector<int> cpus;
  for (const auto& [thread, cpu] : by_thread) {
    if (std::ssize(cpus) < most) cpus.push_back(cpu);
  }
  std::ranges::sort(cpus);
  return cpus;
}

}  // namespace molrun::host
