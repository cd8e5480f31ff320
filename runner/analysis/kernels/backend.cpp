#include "analysis/kernels/backend.hpp"

#include <dlfcn.h>

#include "analysis/kernels/cpu/cpu.hpp"
#include "analysis/kernels/trial.hpp"
#include "support/error.hpp"

namespace molrun {
namespace {

// A job has to take the CPU longer than it takes to start HIP and to check the GPU. This is an estimate.
constexpr double least_seconds = 2;

// The module stays loaded, as HIP cannot be unloaded.
auto entry_of(const fs::path& module) {
  void* library = ::dlopen(module.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library != nullptr ? ::dlsym(library, "molrun_open_gpu_1") : nullptr;
  if (entry == nullptr) {
    fail(Fault::machine, std::string("the GPU's kernels cannot be loaded: ") + ::dlerror(),
         "load the ROCm that they were built with, or build them with this one: molrun build-kernels");
  }
  return reinterpret_cast<decltype(&molrun_open_gpu_1)>(entry);
}

}  // namespace

void require_loadable(const fs::path& module) { entry_of(module); }

std::unique_ptr<Kernels> load_gpu_kernels(const fs::path& module, std::size_t most_bytes) {
  if (std::error_code ignored; !fs::exists(module, ignored)) {
    fail(Fault::machine,
         "this molrun was built without " + module.filename().string() + ", the GPU's kernels",
         "molrun build-kernels builds them for AMD's GPUs");
  }
  return std::unique_ptr<Kernels>(entry_of(module)(most_bytes));
}

Backend::Backend(BackendOptions options)
    : options_(std::move(options)), cpu_(std::move(cpu_kernels(options_.threads).front())) {
  if (options_.choice == DeviceChoice::hip) at_place("--device hip", [&] { open_gpu(); });
}

void Backend::open_gpu() {
  std::unique_ptr<Kernels> gpu = load_gpu_kernels(options_.claim_gpu());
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

std::string Backend::account() const {
  if (gpu_) return gpu_->name();
  if (options_.choice == DeviceChoice::cpu) return cpu_->name();
  return cpu_->name() + ", since " +
         (why_no_gpu_.empty() ? "a GPU would gain nothing on this job" : why_no_gpu_);
}

}  // namespace molrun
