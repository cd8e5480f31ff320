// molrun-gpu-check MODULE [--quick]: holds a GPU's kernels against the CPU's, and times both.
#include <cstdio>
#include <thread>

#include "analysis/kernels/backend.hpp"
#include "analysis/kernels/cpu/cpu.hpp"
#include "analysis/kernels/trial.hpp"
#include "support/error.hpp"

namespace molrun {
namespace {

void check(const fs::path& module, std::size_t divisor) {
  const auto cpu = std::move(cpu_kernels(static_cast<int>(std::thread::hardware_concurrency())).front());
  const auto gpu = load_gpu_kernels(module);
  std::printf("%s, against %s\n", gpu->name().c_str(), cpu->name().c_str());
  require_agreement(*gpu, *cpu, small_trial());
  require_agreement(*load_gpu_kernels(module, 40'000), *cpu, small_trial());
  std::puts("small trial: they agree, also with 40 kB of the GPU's memory");

  const TrialSize size{200'000 / divisor, 1.2F, 8'000 / divisor, 400, 100'000 / divisor, 300};
  std::printf("%zu points to 1.2 nm (one CPU thread), %zu structures of 400 atoms, %zu sequences of 300:\n",
              size.points, size.structures, size.sequences);
  const Trial trial = make_trial(size);
  require_agreement(*gpu, *cpu, trial);  // the first time includes getting memory
  for (const auto& [work, gpu_seconds, cpu_seconds] : require_agreement(*gpu, *cpu, trial)) {
    std::printf("  %-18s agree   GPU %8.1f ms   CPU %8.1f ms\n", work.c_str(), 1000 * gpu_seconds,
                1000 * cpu_seconds);
  }
}

}  // namespace
}  // namespace molrun

int main(int argc, char** argv) {
  try {
    const bool is_quick = argc == 3 && std::string_view(argv[2]) == "--quick";
    if (argc != 2 && !is_quick) {
      molrun::fail(molrun::Fault::usage, "name a module", "as in: molrun-gpu-check build/molrun-hip.so");
    }
    molrun::check(std::filesystem::absolute(argv[1]), is_quick ? 100 : 1);
  } catch (const molrun::Error& error) {
    std::fprintf(stderr, "error: %s\n  hint: %s\n", error.what(), error.problem().hint.c_str());
    return static_cast<int>(error.fault());
  }
}
