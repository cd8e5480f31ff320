#include "analysis/kernels/gpu/runtime.hpp"

#include <dlfcn.h>
#include <link.h>

#include <array>

#include "support/error.hpp"

namespace molrun::analysis::gpu {

// A runtime is never closed, as HIP cannot be unloaded.
fs::path open_runtime(const Strings& libraries) {
  std::string complaint;
  for (const std::string& name : libraries) {
    if (void* library = ::dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
      const link_map* map = nullptr;
      return ::dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : name;
    }
    const std::string error = ::dlerror();
    if (complaint.empty() && !error.starts_with(name + ": cannot open")) complaint = error;
  }
  if (complaint.empty()) return {};
  fail(Fault::machine, "the GPU's runtime cannot be loaded: " + complaint,
       "load the modules that it needs, set ROCM_PATH to another ROCm, or use --device cpu");
}

DeviceContext::Calls DeviceContext::calls_of(const GpuCode& code) {
  const bool is_hip = code.api == GpuApi::hip;
  void* library = ::dlopen(code.runtime.c_str(), RTLD_LAZY | RTLD_LOCAL);
  const auto find = [&]<typename Function>(Function*& function, const char* in_hip, const char* in_cuda) {
    const char* name = is_hip ? in_hip : in_cuda;
    if (name == nullptr) return;
    function = reinterpret_cast<Function*>(library != nullptr ? ::dlsym(library, name) : nullptr);
    if (function != nullptr) return;
    fail(Fault::machine, "the GPU's runtime " + code.runtime.string() + " has no " + name,
         "install it again, or use --device cpu");
  };
  Calls calls{};
  find(calls.init, "hipInit", "cuInit");
  find(calls.count_devices, "hipGetDeviceCount", "cuDeviceGetCount");
  find(calls.get_name, "hipDeviceGetName", "cuDeviceGetName");
  find(calls.get_memory, "hipMemGetInfo", "cuMemGetInfo_v2");
  find(calls.allocate, "hipMalloc", "cuMemAlloc_v2");
  find(calls.release, "hipFree", "cuMemFree_v2");
  find(calls.upload, "hipMemcpyHtoD", "cuMemcpyHtoD_v2");
  find(calls.download, "hipMemcpyDtoH", "cuMemcpyDtoH_v2");
  find(calls.load_module, "hipModuleLoadData", "cuModuleLoadData");
  find(calls.unload_module, "hipModuleUnload", "cuModuleUnload");
  find(calls.get_function, "hipModuleGetFunction", "cuModuleGetFunction");
  find(calls.launch, "hipModuleLaunchKernel", "cuLaunchKernel");
  find(calls.synchronize, "hipDeviceSynchronize", "cuCtxSynchronize");
  find(calls.hip_error_text, "hipGetErrorString", nullptr);
  find(calls.cuda_error_text, nullptr, "cuGetErrorString");
  find(calls.cuda_retain_context, nullptr, "cuDevicePrimaryCtxRetain");
  find(calls.cuda_set_context, nullptr, "cuCtxSetCurrent");
  return calls;
}

DeviceContext::DeviceContext(const GpuCode& code) : calls_(calls_of(code)), image_(read_file(code.module)) {
  constexpr int no_device = 100;
  constexpr int invalid_device = 101;  // what some releases of HIP say instead
  int count = 0;
  int status = calls_.init(0);
  if (status == 0) status = calls_.count_devices(&count);
  if (status != no_device && status != invalid_device) check(status, "start");
  if (count == 0) {
    fail(Fault::machine, "the GPU's runtime sees no GPU (" + code.runtime.string() + ")",
         "use --device cpu; 'molrun doctor' says what is missing");
  }
  if (code.api == GpuApi::cuda) check(calls_.cuda_retain_context(&context_, 0), "start");
  use_in_this_thread();
  std::array<char, 256> name{};
  check(calls_.get_name(name.data(), name.size() - 1, 0), "describe itself");
  name_ = name.data();
  check(calls_.load_module(&module_, image_.c_str()), "load " + code.module.string());
}

std::size_t DeviceContext::free_bytes() const {
  std::size_t free = 0;
  std::size_t total = 0;
  check(calls_.get_memory(&free, &total), "say how much memory it has");
  return free;
}

void DeviceContext::use_in_this_thread() const {
  if (context_ != nullptr) check(calls_.cuda_set_context(context_), "start");
}

void* DeviceContext::allocate(std::size_t bytes) const {
  void* memory = nullptr;
  check(calls_.allocate(&memory, bytes), "give memory");
  return memory;
}

void DeviceContext::release(void* memory) const { check(calls_.release(memory), "free memory"); }

void DeviceContext::release_quietly(void* memory) const {
  if (memory != nullptr) calls_.release(memory);
}

void DeviceContext::check(int status, std::string_view action) const {
  if (status == 0) return;
  const char* text = nullptr;
  if (calls_.hip_error_text != nullptr) {
    text = calls_.hip_error_text(status);
  } else {
    calls_.cuda_error_text(status, &text);
  }
  fail(Fault::machine,
       "the GPU failed to " + std::string(action) + ": " + (text != nullptr ? text : std::to_string(status)),
       "use --device cpu; 'molrun doctor' checks the driver and your access to it");
}

void DeviceContext::launch(const char* kernel, Grid grid, void* arguments) const {
  void* function = nullptr;
  check(calls_.get_function(&function, module_, kernel), std::string("find the kernel ") + kernel);
  check(calls_.launch(function, grid.x, grid.y, 1, block_size, 1, 1, 0, nullptr, &arguments, nullptr),
        "start a kernel");
  check(calls_.synchronize(), "run a kernel");
}

}  // namespace molrun::analysis::gpu
