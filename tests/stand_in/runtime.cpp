// Each thread of a block is a coroutine that runs until its next barrier, so a barrier that is missing gives
// a wrong result every time. The host may touch the GPU's memory only by way of the runtime.
#include <hip/hip_runtime.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <cstring>
#include <map>
#include <vector>

namespace {

struct Thread {
  ucontext_t context{};
  std::vector<char> stack = std::vector<char>(std::size_t{32} * 1024);
  bool has_ended = false;
};

ucontext_t scheduler;
Thread* current = nullptr;
const std::function<void()>* body = nullptr;
hipError_t launch_status = hipSuccess;
std::map<const char*, std::size_t> allocations;

void start() {
  (*body)();
  current->has_ended = true;
}

// False if some threads ended while others wait at a barrier.
bool run_block(std::vector<Thread>& threads, dim3 block) {
  for (Thread& thread : threads) {
    ::getcontext(&thread.context);
    thread.context.uc_stack = {thread.stack.data(), 0, thread.stack.size()};
    thread.context.uc_link = &scheduler;
    ::makecontext(&thread.context, start, 0);
    thread.has_ended = false;
  }
  std::size_t ended = 0;
  while (ended == 0) {
    for (unsigned turn = 0; turn < threads.size(); ++turn) {
      const unsigned i = stand_in::controls().backwards ? block.x * block.y - 1 - turn : turn;
      threadIdx = {i % block.x, i / block.x};
      current = &threads[i];
      ::swapcontext(&scheduler, &current->context);
      ended += current->has_ended ? 1 : 0;
    }
  }
  return ended == threads.size();
}

void with_memory_open(const std::function<void()>& work) {
  const auto protect = [](int access) {
    for (const auto& [memory, bytes] : allocations) ::mprotect(const_cast<char*>(memory), bytes, access);
  };
  protect(PROT_READ | PROT_WRITE);
  work();
  protect(PROT_NONE);
}

bool is_on_gpu(const void* memory, std::size_t bytes) {
  const auto* first = static_cast<const char*>(memory);
  return std::ranges::any_of(allocations, [&](const auto& allocation) {
    return first >= allocation.first && first + bytes <= allocation.first + allocation.second;
  });
}

std::size_t free_bytes() {
  std::size_t bytes = stand_in::controls().memory;
  for (const auto& allocation : allocations) bytes -= allocation.second;
  return bytes;
}

hipError_t call(const std::function<void()>& work, hipError_t status = hipSuccess) {
  if (stand_in::controls().calls++ == stand_in::controls().failing_call) return hipErrorUnknown;
  if (status == hipSuccess) with_memory_open(work);
  return status;
}

}  // namespace

stand_in::Controls& stand_in::controls() {
  static Controls controls;
  return controls;
}

void stand_in::launch(dim3 grid, dim3 block, const std::function<void()>& kernel) {
  static std::vector<Thread> threads;
  threads.resize(std::size_t{block.x} * block.y);
  ++controls().launches;
  gridDim = grid;
  body = &kernel;
  bool is_sound = grid.x > 0 && grid.y > 0 && grid.y < 65536 && threads.size() <= 1024;
  with_memory_open([&] {
    for (unsigned i = 0; is_sound && i < grid.x * grid.y; ++i) {
      blockIdx = {i % grid.x, i / grid.x};
      is_sound = run_block(threads, block);
    }
  });
  launch_status = is_sound ? hipSuccess : hipErrorInvalidValue;
}

void __syncthreads() {
  ::swapcontext(&current->context, &scheduler);
}  // NOLINT(bugprone-reserved-identifier)

const char* hipGetErrorString(hipError_t status) {
  return status == hipErrorUnknown ? "planned fault" : "misuse";
}

hipError_t hipGetDeviceCount(int* count) {
  return call([&] { *count = stand_in::controls().gpus; },
              stand_in::controls().gpus > 0 ? hipSuccess : hipErrorNoDevice);
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int /*device*/) {
  return call([&] { properties->name = "stand-in"; });
}

hipError_t hipMemGetInfo(std::size_t* free, std::size_t* total) {
  return call([&] { std::tie(*free, *total) = std::pair(free_bytes(), stand_in::controls().memory); });
}

hipError_t hipMalloc(void** memory, std::size_t bytes) {
  return call(
      [&] {
        *memory = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        allocations[static_cast<char*>(std::memset(*memory, 0xff, bytes))] = bytes;
      },
      bytes <= free_bytes() ? hipSuccess : hipErrorOutOfMemory);
}

hipError_t hipFree(void* memory) {
  if (const auto allocation = allocations.extract(static_cast<char*>(memory))) {
    ::munmap(memory, allocation.mapped());
  }
  return call([] {});
}

hipError_t hipMemcpy(void* to, const void* from, std::size_t bytes, hipMemcpyKind kind) {
  return call(
      [&] { std::copy_n(static_cast<const char*>(from), bytes, static_cast<char*>(to)); },
      is_on_gpu(kind == hipMemcpyHostToDevice ? to : from, bytes) ? hipSuccess : hipErrorInvalidValue);
}

hipError_t hipMemset(void* to, int value, std::size_t bytes) {
  return call([&] { std::memset(to, value, bytes); },
              is_on_gpu(to, bytes) ? hipSuccess : hipErrorInvalidValue);
}

hipError_t hipGetLastError() {
  return call([] {}, std::exchange(launch_status, hipSuccess));
}

hipError_t hipDeviceSynchronize() {
  return call([] {});
}
