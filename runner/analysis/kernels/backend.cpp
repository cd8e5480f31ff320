#include "analysis/kernels/backend.hpp"

#include "analysis/kernels/cpu/cpu.hpp"
#include "analysis/kernels/gpu/driver.hpp"
#include "analysis/kernels/trial.hpp"
#include "support/error.hpp"

namespace molrun::analysis {
namespace {

// A job has to take the CPU longer than it takes to start HIP and to check the GPU. This is an estimate.
constexpr double least_seconds = 2;

}  // namespace

Backend::Backend(BackendOptions options)
    : options_(std::move(options)), cpu_(std::move(cpu_kernels(options_.threads).front())) {
  if (options_.choice == DeviceChoice::hip) at_place("--device hip", [&] { open_gpu(); });
}

void Backend::open_gpu() {
  std::unique_ptr<Kernels> gpu = gpu_kernels(options_.claim_gpu(), options_.threads);
  require_agreement(*gpu, *cpu_, small_trial());
  gpu_ = std::move(gpu);
}

Kernels& Backend::for_job(double seconds) {
  const std::lock_guard lock(mutex_);
  if (options_.choice == DeviceChoice::automatic && !gpu_ && why_no_gpu_.empty() &&
      seconds / options_.threads >= least_seconds) {
    try {
      open_gpu();
    } catch (const Error& error) {
      why_no_gpu_ = error.what();
    }
  }
  return gpu_ ? *gpu_ : *cpu_;
}

std::string Backend::describe() const {
  if (gpu_) return gpu_->name();
  if (options_.choice == DeviceChoice::cpu) return cpu_->name();
  return cpu_->name() + ", since " +
         (why_no_gpu_.empty() ? "a GPU would gain nothing on this job" : why_no_gpu_);
}

}  // namespace molrun::analysis
