// HIP on the CPU, as far as molrun's module uses it, so that tests run that very source.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the names are HIP's
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <utility>

#define __global__
#define __device__
#define __launch_bounds__(threads)
#define __shared__ static  // blocks run one after another, and each finds what the last one left

struct dim3 {
  dim3(unsigned width = 1, unsigned height = 1) : x(width), y(height) {}
  unsigned x;
  unsigned y;
};

inline dim3 gridDim, blockIdx, threadIdx;

void __syncthreads();
inline int __popc(unsigned word) { return __builtin_popcount(word); }
using std::max;
using std::min;

template <typename Number>
Number atomicAdd(Number* sum, Number more) {
  return std::exchange(*sum, *sum + more);
}

enum hipError_t { hipSuccess, hipErrorNoDevice, hipErrorOutOfMemory, hipErrorInvalidValue, hipErrorUnknown };
enum hipMemcpyKind { hipMemcpyHostToDevice, hipMemcpyDeviceToHost };

struct hipDeviceProp_t {
  const char* name;
};

const char* hipGetErrorString(hipError_t status);
hipError_t hipGetDeviceCount(int* count);
hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device);
hipError_t hipMemGetInfo(std::size_t* free, std::size_t* total);
hipError_t hipMalloc(void** memory, std::size_t bytes);
hipError_t hipFree(void* memory);
hipError_t hipMemcpy(void* to, const void* from, std::size_t bytes, hipMemcpyKind kind);
hipError_t hipMemset(void* to, int value, std::size_t bytes);
hipError_t hipGetLastError();
hipError_t hipDeviceSynchronize();

namespace stand_in {

// What a test may set and read.
struct Controls {
  int gpus = 1;
  std::size_t memory = std::size_t{1} << 30U;
  bool backwards = false;  // the order in which a block's threads take their turns
  int failing_call = -1;   // counted from zero
  int calls = 0;
  int launches = 0;
};

Controls& controls();
void launch(dim3 grid, dim3 block, const std::function<void()>& kernel);

}  // namespace stand_in

#define hipLaunchKernelGGL(kernel, grid, block, shared, stream, ...) \
  stand_in::launch(grid, block, [&] { kernel(__VA_ARGS__); })
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
