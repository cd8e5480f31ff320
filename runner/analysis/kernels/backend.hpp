// Choosing between the CPU and a GPU.
#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "analysis/kernels/gpu/module.hpp"
#include "analysis/kernels/kernels.hpp"

namespace molrun {

enum class DeviceChoice { automatic, cpu, hip };

struct BackendOptions {
  DeviceChoice choice = DeviceChoice::cpu;
  int threads = 1;
  std::function<GpuCode()> claim_gpu;  // makes a free one the only one visible, or fails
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
