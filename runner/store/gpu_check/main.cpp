// molrun-gpu-check [MODULE] [--quick]: compares the kernels on the first visible GPU with the CPU's, and
// times both.
#include <cstdio>

#include "analysis/kernels/cpu/cpu.hpp"
#include "analysis/kernels/gpu/driver.hpp"
#include "analysis/kernels/trial.hpp"
#include "host/machine.hpp"
#include "host/sysfs.hpp"
#include "host/visibility.hpp"
#include "store/hip_module.hpp"
#include "support/error.hpp"
#include "support/process.hpp"
#include "support/time.hpp"

namespace molrun::store {
namespace {

void check(Strings args) {
  const std::size_t divisor = std::erase(args, "--quick") > 0 ? 100 : 1;
  if (args.size() > 1 || (!args.empty() && args[0].starts_with('-'))) {
    fail(Fault::usage, "cannot use '" + args.back() + "'", "usage: molrun-gpu-check [MODULE] [--quick]");
  }
  Environment environment = own_environment();
  if (!args.empty()) environment["MOLRUN_GPU_MODULE"] = args[0];
  const std::vector<host::Gpu> gpus =
      host::visible_gpus(host::survey_gpus(host::system_root(environment)).gpus, environment);
  if (gpus.empty()) fail(Fault::machine, "there is no GPU", "'molrun doctor' says what is missing");
  const int threads = host::read_machine().usable_cpus;
  const auto cpu = std::move(analysis::cpu_kernels(threads).front());

  const Stopwatch watch;
  const analysis::GpuCode code = find_gpu_code(gpus.front(), environment);
  const auto gpu = analysis::gpu_kernels(code, threads);
  std::printf("%s under %s, started in %.2f s\n", code.module.c_str(), code.runtime.c_str(), watch.seconds());
  std::printf("%s, against %s\n", gpu->name().c_str(), cpu->name().c_str());
  analysis::require_agreement(*gpu, *cpu, analysis::small_trial());
  analysis::require_agreement(*analysis::gpu_kernels(code, threads, 40'000), *cpu, analysis::small_trial());
  std::puts("small trial: they agree, also with 40 kB of the GPU's memory");

  const analysis::TrialSize size{200'000 / divisor, 1.2F, 8'000 / divisor, 400, 100'000 / divisor, 300};
  std::printf("%zu points to 1.2 nm (one CPU thread), %zu structures of 400 atoms, %zu sequences of 300:\n",
              size.points, size.structures, size.sequences);
  const analysis::Trial trial = analysis::make_trial(size);
  analysis::require_agreement(*gpu, *cpu, trial);  // the first time includes getting memory
  for (const auto& [work, gpu_seconds, cpu_seconds] : analysis::require_agreement(*gpu, *cpu, trial)) {
    std::printf("  %-18s agree   GPU %8.1f ms   CPU %8.1f ms\n", work.c_str(), 1000 * gpu_seconds,
                1000 * cpu_seconds);
  }
}

}  // namespace
}  // namespace molrun::store

int main(int argc, char** argv) {
  try {
    molrun::store::check({argv + 1, argv + argc});
  } catch (const molrun::Error& error) {
    std::fprintf(stderr, "error: %s\n  hint: %s\n", error.what(), error.problem().hint.c_str());
    return static_cast<int>(error.fault());
  }
}
