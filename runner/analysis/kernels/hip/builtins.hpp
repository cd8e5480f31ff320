// What the kernels need of the GPU, in Clang's builtins, so that compiling them takes no ROCm and no CUDA.
// For the CPU these are only declared; the tests' stand-in defines them.
#pragma once

#include "analysis/kernels/hip/arguments.hpp"

#if defined(__HIP__) || defined(__CUDA__)
#define MOLRUN_PRAGMA(text) _Pragma(#text)
#define MOLRUN_UNROLL(times) MOLRUN_PRAGMA(unroll times)
#define MOLRUN_DEVICE __attribute__((device, always_inline)) inline
#define MOLRUN_SHARED __attribute__((shared))
#else
#define MOLRUN_UNROLL(times)
#define MOLRUN_DEVICE inline
#define MOLRUN_SHARED static
#endif

namespace molrun::analysis::gpu {

#if defined(__HIP__)

#define MOLRUN_KERNEL extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, block_size)))

MOLRUN_DEVICE unsigned thread_index() { return __builtin_amdgcn_workitem_id_x(); }
MOLRUN_DEVICE unsigned block_x() { return __builtin_amdgcn_workgroup_id_x(); }
MOLRUN_DEVICE unsigned block_y() { return __builtin_amdgcn_workgroup_id_y(); }

MOLRUN_DEVICE void sync_threads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

template <typename Number>
MOLRUN_DEVICE Number atomic_add(Number* sum, Number more) {
  return __hip_atomic_fetch_add(sum, more, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

MOLRUN_DEVICE void atomic_or(unsigned* bits, unsigned more) {
  __hip_atomic_fetch_or(bits, more, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}

#elif defined(__CUDA__)

#define MOLRUN_KERNEL extern "C" __attribute__((global, launch_bounds(block_size)))

MOLRUN_DEVICE unsigned thread_index() { return __nvvm_read_ptx_sreg_tid_x(); }
MOLRUN_DEVICE unsigned block_x() { return __nvvm_read_ptx_sreg_ctaid_x(); }
MOLRUN_DEVICE unsigned block_y() { return __nvvm_read_ptx_sreg_ctaid_y(); }
MOLRUN_DEVICE void sync_threads() { __syncthreads(); }

MOLRUN_DEVICE unsigned atomic_add(unsigned* sum, unsigned more) {
  return __nvvm_atom_add_gen_i(reinterpret_cast<int*>(sum), more);
}

MOLRUN_DEVICE Count atomic_add(Count* sum, Count more) {
  return __nvvm_atom_add_gen_ll(reinterpret_cast<long long*>(sum), more);
}

MOLRUN_DEVICE void atomic_or(unsigned* bits, unsigned more) {
  __nvvm_atom_or_gen_i(reinterpret_cast<int*>(bits), more);
}

#else

#define MOLRUN_KERNEL extern "C" inline

unsigned thread_index();
unsigned block_x();
unsigned block_y();
void sync_threads();
unsigned atomic_add(unsigned* sum, unsigned more);
Count atomic_add(Count* sum, Count more);
void atomic_or(unsigned* bits, unsigned more);

#endif

MOLRUN_DEVICE unsigned min(unsigned a, unsigned b) { return a < b ? a : b; }
MOLRUN_DEVICE unsigned max(unsigned a, unsigned b) { return a < b ? b : a; }

}  // namespace molrun::analysis::gpu
