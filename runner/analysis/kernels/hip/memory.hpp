// The GPU's memory, and checked calls of its runtime.
#pragma once

#include <hip/hip_runtime.h>

#include <algorithm>
#include <array>
#include <span>
#include <tuple>
#include <vector>

#include "support/error.hpp"

namespace molrun::gpu {

inline void check(hipError_t status, const char* action) {
  if (status == hipSuccess) return;
  fail(Fault::machine, std::string("the GPU failed to ") + action + ": " + hipGetErrorString(status),
       "use --device cpu; 'molrun doctor' checks the driver and your access to it");
}

template <typename Item>
void upload(Item* to, const Item* from, std::size_t count) {
  check(hipMemcpy(to, from, count * sizeof(Item), hipMemcpyHostToDevice), "take data");
}

template <typename Item>
std::vector<Item> download(const Item* from, std::size_t count) {
  std::vector<Item> items(count);
  check(hipMemcpy(items.data(), from, count * sizeof(Item), hipMemcpyDeviceToHost), "give results");
  return items;
}

template <typename Item>
void clear(Item* items, std::size_t count) {
  check(hipMemset(items, 0, count * sizeof(Item)), "clear memory");
}

template <typename... Parameters>
void run(void (*kernel)(Parameters...), dim3 grid, dim3 block,
         std::type_identity_t<Parameters>... arguments) {
  hipLaunchKernelGGL(kernel, grid, block, 0, nullptr, arguments...);
  check(hipGetLastError(), "start a kernel");
  check(hipDeviceSynchronize(), "run a kernel");
}

// One allocation, which grows up to a limit and is shared out anew for each piece of work.
class Arena {
 public:
  explicit Arena(std::size_t limit) : limit_(limit) {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() { std::ignore = hipFree(start_); }  // every result is in by now

  // What a piece of work may ask for, whatever the alignment takes.
  [[nodiscard]] std::size_t room() const { return limit_ - std::min(limit_, 8 * alignment); }

  // Arrays of so many items each. What earlier ones held is lost.
  template <typename... Items>
  std::tuple<Items*...> arrays(const std::array<std::size_t, sizeof...(Items)>& counts) {
    std::array<std::size_t, sizeof...(Items)> offsets{sizeof(Items)...};
    std::size_t bytes = 0;
    for (std::size_t i = 0; i < counts.size(); ++i) {
      bytes += (counts[i] * std::exchange(offsets[i], bytes) + alignment - 1) / alignment * alignment;
    }
    grow_to(bytes);
    char* const start = static_cast<char*>(start_);
    return std::apply([&](auto... offset) { return std::tuple(reinterpret_cast<Items*>(start + offset)...); },
                      offsets);
  }

 private:
  static constexpr std::size_t alignment = 256;

  void grow_to(std::size_t bytes) {
    if (bytes <= size_) return;
    if (bytes > limit_) {
      fail(Fault::machine, "the GPU has too little free memory for even a part of this", "use --device cpu");
    }
    size_ = 0;
    check(hipFree(std::exchange(start_, nullptr)), "free memory");
    const std::size_t size = std::min(limit_, bytes + bytes / 8);
    check(hipMalloc(&start_, size), "give memory");
    size_ = size;
  }

  std::size_t limit_;
  std::size_t size_ = 0;
  void* start_ = nullptr;
};

}  // namespace molrun::gpu
