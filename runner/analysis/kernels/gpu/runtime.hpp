// HIP's module API, or CUDA's driver API, from a library that is opened at run time. The two have the same
// shape, and none of these calls takes a struct, so one table serves ROCm 5, 6 and 7 and CUDA.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "analysis/kernels/gpu/module.hpp"
#include "analysis/kernels/hip/arguments.hpp"

namespace molrun::analysis::gpu {

// Opens the first of these libraries that loads, and returns its path. A name without a folder is looked for
// by the dynamic loader. If none is there, the path is empty; if those that are there do not load, it fails.
// It starts no GPU.
fs::path open_runtime(const Strings& libraries);

// The number of thread blocks in a kernel launch.
struct Grid {
  unsigned x = 1;  // in blocks
  unsigned y = 1;
};

// A connection to the first GPU that the runtime sees, with the kernels loaded. A call that the runtime
// refuses throws.
class DeviceContext {
 public:
  explicit DeviceContext(const GpuCode& code);
  DeviceContext(const DeviceContext&) = delete;
  DeviceContext& operator=(const DeviceContext&) = delete;
  ~DeviceContext() { calls_.unload_module(module_); }

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::size_t free_bytes() const;

  // Before a thread's first call, unless it is the thread that made the object.
  void use_in_this_thread() const;

  [[nodiscard]] void* allocate(std::size_t bytes) const;
  void release(void* memory) const;
  void release_quietly(void* memory) const;  // for a destructor

  template <typename Item>
  void upload(Item* to, const Item* from, std::size_t count) const {
    if (count > 0) check(calls_.upload(to, from, count * sizeof(Item)), "take data");
  }

  template <typename Item>
  void download(Item* to, const Item* from, std::size_t count) const {
    if (count > 0) check(calls_.download(to, from, count * sizeof(Item)), "give results");
  }

  // By a copy, since the arrays are small and HIP would launch a kernel of its own to fill them.
  template <typename Item>
  void clear(Item* items, std::size_t count) const {
    upload(items, std::vector<Item>(count).data(), count);
  }

  // Returns when the kernel has ended.
  template <typename Arguments>
  void run(Grid grid, Arguments arguments) const {
    launch(Arguments::kernel, grid, &arguments);
  }

 private:
  // A table of pointers to the HIP or CUDA library's functions. Each returns a status, of which 0 is success.
  struct Calls {
    int (*init)(unsigned flags);
    int (*count_devices)(int* count);
    int (*get_name)(char* name, int length, int device);
    int (*get_memory)(std::size_t* free, std::size_t* total);
    int (*allocate)(void** memory, std::size_t bytes);
    int (*release)(void* memory);
    int (*upload)(void* to, const void* from, std::size_t bytes);
    int (*download)(void* to, const void* from, std::size_t bytes);
    int (*load_module)(void** module, const void* image);
    int (*unload_module)(void* module);
    int (*get_function)(void** function, void* module, const char* name);
    int (*launch)(void* function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                  unsigned block_y, unsigned block_z, unsigned shared_bytes, void* stream, void** arguments,
                  void** extra);
    int (*synchronize)();

    const char* (*hip_error_text)(int status);
    int (*cuda_error_text)(int status, const char** text);
    int (*cuda_retain_context)(void** context, int device);
    int (*cuda_set_context)(void* context);
  };

  static Calls calls_of(const GpuCode& code);
  void check(int status, std::string_view action) const;
  void launch(const char* kernel, Grid grid, void* arguments) const;

  Calls calls_;
  std::string image_;  // HIP reads the module from here for as long as it is in use
  std::string name_;
  void* context_ = nullptr;
  void* module_ = nullptr;
};

}  // namespace molrun::analysis::gpu
