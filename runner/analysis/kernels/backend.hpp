// Choosing between the CPU and a GPU.
#pragma once

#include <functional>
#include <memory>
#include <mutex>

#include "analysis/kernels/gpu/module.hpp"
#include "analysis/kernels/kernels.hpp"

namespace molrun::analysis {

// Where the user wants an analysis to be computed (--device). `automatic` uses a GPU only for work that is
// large enough to gain from it.
enum class DeviceChoice { automatic, cpu, hip };

// Which devices and how many threads an analysis may use.
struct BackendOptions {
  DeviceChoice choice = DeviceChoice::cpu;
  int threads = 1;
  std::function<GpuCode()> claim_gpu;  // makes a free GPU the only visible GPU, or fails
};

// Gives an analysis the kernels of the CPU or of a GPU, according to the size of each job.
class Backend {
 public:
  // Fails if a GPU is demanded, and none works.
  explicit Backend(BackendOptions options);

  // The kernels for a job of this size, judged by the time that one thread would take. Any thread may ask.
  Kernels& for_distances(double candidates) { return for_job(candidates * 0.3e-9); }
  Kernels& for_rmsds(double pairs, double atoms) { return for_job(pairs * (atoms + 120) * 0.15e-9); }
  Kernels& for_products(double multiply_adds) { return for_job(multiply_adds * 0.03e-9); }
  Kernels& for_sequences(double pairs, double columns) { return for_job(pairs * columns * 2e-12); }

  [[nodiscard]] int threads() const { return options_.threads; }

  // Which device has done the work, and why, in words.
  [[nodiscard]] std::string describe() const;

 private:
  Kernels& for_job(double seconds);
  void open_gpu();

  BackendOptions options_;
  std::unique_ptr<Kernels> cpu_;
  std::unique_ptr<Kernels> gpu_;
  std::string why_no_gpu_;
  std::mutex mutex_;
};

}  // namespace molrun::analysis
