// Measuring how much of a step's CPUs other work takes while the step is being timed.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace molrun::host {

// One reading of CPU time, in clock ticks since the machine or the processes started.
struct CpuTicks {
  double all = 0;   // of some CPUs, idle or not
  double busy = 0;  // of those, what processes took, and what a hypervisor gave to other guests
  double own = 0;   // of the step's processes
};

// `stat` is the text of /proc/stat. `own` is left at zero.
CpuTicks ticks_of(const std::vector<int>& cpus, const std::string& stat);

// The load that other programs put on a step's CPUs while the step was being timed.
struct OtherLoad {
  double cpus = 0;             // how many of the step's CPUs it kept busy, on average
  bool is_disturbing = false;  // enough to distort a timing
};

// Samples CPU time while a step runs, to tell how much of it went to other programs.
class CpuMeter {
 public:
  // The step may run on any of `cpus`, and is to keep `used` of them busy. Load that fits on the rest does
  // not count.
  CpuMeter(std::vector<int> cpus, int used) : cpus_(std::move(cpus)), used_(used) {}

  // Reads the clocks of the CPUs and of the step's processes.
  void sample(const std::vector<int>& processes);

  void add(const CpuTicks& now);

  // Nothing if the step was too short to tell.
  [[nodiscard]] std::optional<OtherLoad> other_load() const;

 private:
  std::vector<int> cpus_;
  int used_;
  std::optional<CpuTicks> last_;
  CpuTicks sum_;
};

}  // namespace molrun::host
