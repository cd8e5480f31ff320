// A libamdhip64 for the CPU, as far as molrun calls it. Whatever module it is given, it runs the kernels'
// source. Each thread of a block is a coroutine that runs until its next barrier, so a barrier that is
// missing gives a wrong result every time. Blocks run one after another, and each finds the shared memory
// that the last one left. The host may touch the GPU's memory only by way of the runtime.
#include <sys/mman.h>
#include <ucontext.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "analysis/kernels/hip/matrix_kernels.hpp"
#include "analysis/kernels/hip/pair_kernels.hpp"
#include "stand_in/controls.hpp"

namespace {

enum Status {
  success,
  invalid_value,
  out_of_memory,
  no_device = 100,
  invalid_image = 200,
  not_found = 500,
  unknown = 999
};

using Kernel = std::function<void(void* arguments)>;

template <typename Arguments>
std::pair<const std::string, Kernel> entry(void (*kernel)(Arguments)) {
  return {Arguments::kernel, [kernel](void* arguments) { kernel(*static_cast<Arguments*>(arguments)); }};
}

struct Thread {
  ucontext_t context{};
  std::vector<char> stack = std::vector<char>(std::size_t{32} * 1024);
  bool has_ended = false;
};

ucontext_t scheduler;
std::vector<Thread> threads;
unsigned current_thread = 0;
unsigned current_x = 0;
unsigned current_y = 0;
std::function<void()> body;
std::map<const char*, std::size_t> allocations;

void start() {
  body();
  threads[current_thread].has_ended = true;
}

// False if some threads ended while others wait at a barrier.
bool run_block() {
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
      current_thread =
          stand_in::controls().backwards ? static_cast<unsigned>(threads.size()) - 1 - turn : turn;
      ::swapcontext(&scheduler, &threads[current_thread].context);
      ended += threads[current_thread].has_ended ? 1 : 0;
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

Status call(const std::function<void()>& work, Status status = success) {
  if (stand_in::controls().calls++ == stand_in::controls().failing_call) return unknown;
  if (status == success) with_memory_open(work);
  return status;
}

}  // namespace

stand_in::Controls& stand_in::controls() {
  static Controls controls;
  return controls;
}

namespace molrun::analysis::gpu {

unsigned thread_index() { return current_thread; }
unsigned block_x() { return current_x; }
unsigned block_y() { return current_y; }
void sync_threads() { ::swapcontext(&threads[current_thread].context, &scheduler); }
unsigned atomic_add(unsigned* sum, unsigned more) { return std::exchange(*sum, *sum + more); }
Count atomic_add(Count* sum, Count more) { return std::exchange(*sum, *sum + more); }
void atomic_or(unsigned* bits, unsigned more) { *bits |= more; }

}  // namespace molrun::analysis::gpu

// NOLINTBEGIN(readability-identifier-naming): the names are HIP's
extern "C" {

const char* hipGetErrorString(int status) { return status == unknown ? "planned fault" : "misuse"; }

int hipInit(unsigned /*flags*/) {
  return call([] {});
}

int hipGetDeviceCount(int* count) {
  return call([&] { *count = stand_in::controls().gpus; },
              stand_in::controls().gpus > 0 ? success : no_device);
}

int hipDeviceGetName(char* name, int length, int /*device*/) {
  return call([&] { std::strncpy(name, "stand-in", static_cast<std::size_t>(length)); });
}

int hipMemGetInfo(std::size_t* free, std::size_t* total) {
  return call([&] { std::tie(*free, *total) = std::pair(free_bytes(), stand_in::controls().memory); });
}

int hipMalloc(void** memory, std::size_t bytes) {
  return call(
      [&] {
        *memory = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        allocations[static_cast<char*>(std::memset(*memory, 0xff, bytes))] = bytes;
      },
      bytes <= free_bytes() ? success : out_of_memory);
}

int hipFree(void* memory) {
  if (const auto allocation = allocations.extract(static_cast<char*>(memory))) {
    ::munmap(memory, allocation.mapped());
  }
  return call([] {});
}

int hipMemcpyHtoD(void* to, const void* from, std::size_t bytes) {
  return call([&] { std::memcpy(to, from, bytes); }, is_on_gpu(to, bytes) ? success : invalid_value);
}

int hipMemcpyDtoH(void* to, const void* from, std::size_t bytes) {
  return call([&] { std::memcpy(to, from, bytes); }, is_on_gpu(from, bytes) ? success : invalid_value);
}

int hipModuleLoadData(const void** module, const char* image) {
  return call([&] { *module = image; },
              std::string_view(image).starts_with("__CLANG_OFFLOAD_BUNDLE__") ? success : invalid_image);
}

int hipModuleUnload(void* /*module*/) { return success; }

int hipModuleGetFunction(const Kernel** function, void* module, const char* name) {
  namespace gpu = molrun::analysis::gpu;
  static const std::map<std::string, Kernel> kernels{
      entry(gpu::count_distances_1), entry(gpu::list_pairs_1),    entry(gpu::list_hydrogen_bonds_1),
      entry(gpu::bury_dots_1),       entry(gpu::fill_products_1), entry(gpu::fill_rmsds_1),
      entry(gpu::count_similar_1)};
  return call([&] { *function = &kernels.at(name); },
              module != nullptr && kernels.contains(name) ? success : not_found);
}

int hipModuleLaunchKernel(const Kernel* function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                          unsigned block_x, unsigned block_y, unsigned block_z, unsigned /*shared_bytes*/,
                          void* /*stream*/, void** arguments, void** /*extra*/) {
  bool is_sound =
      grid_x > 0 && grid_y > 0 && grid_y < 65536 && block_x <= 1024 && grid_z * block_y * block_z == 1;
  const Status status = call([&] {
    ++stand_in::controls().launches;
    threads.resize(block_x);
    body = [&] { (*function)(arguments[0]); };
    for (unsigned i = 0; is_sound && i < grid_x * grid_y; ++i) {
      current_x = i % grid_x;
      current_y = i / grid_x;
      is_sound = run_block();
    }
  });
  return is_sound ? status : invalid_value;
}

int hipDeviceSynchronize() {
  return call([] {});
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
