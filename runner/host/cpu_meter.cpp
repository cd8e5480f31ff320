#include "host/cpu_meter.hpp"

#include <algorithm>
#include <cmath>

#include "host/processes.hpp"
#include "host/sysfs.hpp"

namespace molrun::host {

CpuTicks ticks_of(const std::vector<int>& cpus, const std::string& stat) {
  const Fields lines(stat, ' ');
  CpuTicks ticks;
  for (const int cpu : cpus) {
    // user, nice, system, idle, iowait, irq, softirq and steal; later columns are parts of the first two
    const Strings columns = words(lines.text("cpu" + std::to_string(cpu)));
    for (std::size_t i = 0; i < std::min<std::size_t>(columns.size(), 8); ++i) {
      const double count = parse_number(columns[i]).value_or(0);
      ticks.all += count;
      if (i < 3 || i == 7) ticks.busy += count;
    }
  }
  return ticks;
}

void CpuMeter::sample(const std::vector<int>& processes) {
  CpuTicks now = ticks_of(cpus_, read_attribute("/proc/stat"));
  for (const int pid : processes) now.own += static_cast<double>(cpu_ticks_of(pid));
  add(now);
}

void CpuMeter::add(const CpuTicks& now) {
  // A process that ends takes its ticks with it, and then the interval says nothing.
  if (last_ && now.own > last_->own) {
    sum_.all += now.all - last_->all;
    sum_.busy += now.busy - last_->busy;
    sum_.own += now.own - last_->own;
  }
  last_ = now;
}

std::optional<OtherLoad> CpuMeter::other_load() const {
  constexpr double fewest_ticks = 90;  // of each CPU; in less time, single ticks would look like load
  const auto count = static_cast<double>(cpus_.size());
  const double elapsed = sum_.all / std::max(1.0, count);
  if (elapsed < fewest_ticks) return std::nullopt;
  const double used = std::clamp<double>(used_, 1, count);
  const double others = (sum_.busy - sum_.own) / elapsed - (count - used);
  // Load on one core holds up all threads, so it is not averaged over them. The kernel's own grows with the
  // CPUs.
  return OtherLoad{.cpus = std::round(100 * std::clamp(others, 0.0, used)) / 100,
                   .is_disturbing = others >= 0.1 + 0.001 * count};
}

}  // namespace molrun::host
