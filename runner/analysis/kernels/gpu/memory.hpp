// The GPU's memory.
#pragma once

#include <algorithm>
#include <array>
#include <tuple>

#include "analysis/kernels/gpu/runtime.hpp"
#include "support/error.hpp"

namespace molrun::analysis::gpu {

// A single allocation of GPU memory. It grows up to a limit, and is divided into arrays anew for each piece
// of work.
class Arena {
 public:
  Arena(const DeviceContext& device, std::size_t limit) : device_(device), limit_(limit) {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() { device_.release_quietly(start_); }

  // The bytes that one piece of work may ask for, after allowing for alignment.
  [[nodiscard]] std::size_t room() const { return limit_ - std::min(limit_, 8 * alignment); }

  // Divides the memory into one array for each of `counts`. Arrays from earlier calls become invalid.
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
    if (start_ != nullptr) device_.release(std::exchange(start_, nullptr));
    const std::size_t size = std::min(limit_, bytes + bytes / 8);
    start_ = device_.allocate(size);
    size_ = size;
  }

  const DeviceContext& device_;
  std::size_t limit_;
  std::size_t size_ = 0;
  void* start_ = nullptr;
};

}  // namespace molrun::analysis::gpu
