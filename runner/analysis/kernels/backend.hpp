// Choosing between the CPU and a GPU.
#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "analysis/kernels/kernels.hpp"
#include "support/files.hpp"

namespace molrun {

// It takes no GPU.
void require_loadable(const fs::path& module);

// Fails unless the module loads, and finds a GPU.
std::unique_ptr<Kernels> load_gpu_kernels(const fs::path& module, std::size_t most_bytes = SIZE_MAX);

enum class DeviceChoice { automatic, cpu, hip };

struct BackendOptions {
  DeviceChoice choice = DeviceChoice::cpu;
  int threads = 1;
  std::function<fs::path()> claim_gpu;  // makes a free one the first in sight, and names its module; or fails
};

class Backend {
 public:
  // Fails if it has to be a GPU, and none works.
  explicit Backend(BackendOptions options);

  // For a job that would take one thread about so long. Any thread may ask.
  Kernels& for_distances(double candidates) { return for_job(candidates * 0.3e-9); }
  Kernels& for_rmsds(double pairs, double atoms) { return for_job(pairs * (atoms + 120) * 0.15e-9); }
  Kernels& for_sequences(double pairs, double columns) { return for_job(pairs * columns * 2e-12); }

  [[nodiscard]] int threads() const { return options_.threads; }

  // What has done the work, and why.
  [[nodiscard]] std::string account() const;

 private:
  Kernels& for_job(double seconds);
  void open_gpu();

  BackendOptions options_;
  std::unique_ptr<Kernels> cpu_;
  std::unique_ptr<Kernels> gpu_;
  std::string why_no_gpu_;
  std::mutex mutex_;
};

}  // namespace molrun
