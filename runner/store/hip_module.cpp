#include "store/hip_module.hpp"

#include <unistd.h>

#include "analysis/kernels/gpu/runtime.hpp"
#include "host/gpu_models.hpp"
#include "host/rocm.hpp"
#include "host/sysfs.hpp"
#include "store/store_paths.hpp"
#include "support/console.hpp"
#include "support/error.hpp"
#include "support/places.hpp"
#include "support/process.hpp"
#include "support/version.hpp"

namespace molrun::store {
namespace {

constexpr const char* module_name = "hip-kernels.hsaco";

// By molrun's version, as such a file outlives an upgrade.
fs::path built_below(const fs::path& folder) { return folder / "kernels" / MOLRUN_VERSION / module_name; }

Strings targets_known_to(const fs::path& hipcc) {
  Strings targets = words(MOLRUN_USUAL_GPUS);
  std::erase_if(targets, [&](const std::string& target) {
    const Output trial =
        capture({{hipcc, "--offload-arch=" + target, "-nogpuinc", "-fsyntax-only", "-xhip", "/dev/null"}});
    if (trial.exit_code != 0) {
      warn(target + " is left out, as this hipcc does not know it; a newer ROCm does");
    }
    return trial.exit_code != 0;
  });
  if (targets.empty()) {
    fail(Fault::machine, hipcc.string() + " compiles for none of " MOLRUN_USUAL_GPUS,
         "name a GPU with --target, to see what it says; or choose another ROCm with --rocm");
  }
  return targets;
}

fs::path find_hip_module(const std::string& gfx, const Environment& environment) {
  std::vector<fs::path> modules{built_below(user_places(environment).data), built_below(own_library("")),
                                own_library(module_name)};
  if (const std::string named = variable(environment, "MOLRUN_GPU_MODULE"); !named.empty()) {
    require_file(named);
    modules = {named};
  }
  Strings built;
  for (const fs::path& module : modules) {
    if (!is_present(module)) continue;
    for (const std::string& target : analysis::targets_in(module)) {
      if (target == gfx) return absolute_path(module);
      if (!is_one_of(target, built)) built.push_back(target);
    }
  }
  fail(Fault::machine,
       built.empty() ? "this molrun was built without the GPU's kernels"
                     : "the GPU's kernels were built for " + join(built, " ") + ", and not for " + gfx,
       "use --device cpu, or: molrun build-kernels --target " + gfx);
}

// The library's name ends in ROCm's major release. Releases older than the GPU are left out.
Strings hip_libraries(const host::Gpu& gpu, const Environment& environment) {
  std::vector<host::RocmInstall> installs = host::find_rocm(host::system_root(environment));
  std::ranges::reverse(installs);
  std::ranges::stable_sort(installs, std::greater(), [&](const host::RocmInstall& install) {
    return std::pair(host::supports_rocm(gpu, install.version), install.is_default);
  });
  std::vector<fs::path> folders;
  if (const fs::path named = variable(environment, "ROCM_PATH"); !named.empty()) {
    folders.push_back(named / "lib");
  }
  folders.emplace_back();  // the loader's path
  for (const host::RocmInstall& install : installs) folders.push_back(install.folder / "lib");
  folders.push_back(host::system_root(environment) / "opt/rocm/lib");

  const Version oldest = parse_version(gpu.oldest_rocm);
  Strings libraries;
  for (const fs::path& folder : folders) {
    for (const int release : {7, 6, 5}) {
      if (!oldest.empty() && release < oldest.front()) break;
      libraries.push_back(folder / ("libamdhip64.so." + std::to_string(release)));
    }
  }
  return libraries;
}

analysis::GpuCode find_cuda_code(const Environment& environment) {
  const std::string named = variable(environment, "MOLRUN_GPU_MODULE");
  if (!named.empty()) require_file(named);
  const fs::path module = absolute_path(named.empty() ? own_library("cuda-kernels.ptx") : fs::path(named));
  if (!is_present(module)) {
    fail(Fault::machine, "this molrun was built without the kernels for NVIDIA's GPUs",
         "use --device cpu, or install molrun from a package or with ./dev install");
  }
  const fs::path runtime = analysis::gpu::open_runtime({"libcuda.so.1"});
  if (runtime.empty()) {
    fail(Fault::machine, "there is no libcuda.so.1", "install NVIDIA's driver, or use --device cpu");
  }
  return {analysis::GpuApi::cuda, runtime, module};
}

}  // namespace

analysis::GpuCode find_gpu_code(const host::Gpu& gpu, const Environment& environment) {
  if (gpu.vendor == host::Vendor::nvidia) return find_cuda_code(environment);
  const fs::path module = find_hip_module(gpu.gfx, environment);
  const fs::path runtime = analysis::gpu::open_runtime(hip_libraries(gpu, environment));
  if (runtime.empty()) {
    fail(Fault::machine,
         "there is no HIP runtime (libamdhip64) for " + describe(gpu) +
             " in ROCM_PATH, the loader's path or /opt",
         "load or install " +
             (parse_version(gpu.oldest_rocm) > Version{5} ? host::describe_rocm_range(gpu)
                                                          : "ROCm 5, 6 or 7") +
             ", or set ROCM_PATH to its folder; or use --device cpu");
  }
  return {analysis::GpuApi::hip, runtime, module};
}

fs::path find_hipcc(const std::string& rocm, const Environment& environment) {
  const std::vector<host::RocmInstall> installs = host::find_rocm(host::system_root(environment));
  Strings folders;
  if (rocm.empty()) {
    if (const std::string named = variable(environment, "ROCM_PATH"); !named.empty()) {
      folders = {named + "/bin"};
    }
    folders.push_back(variable(environment, "PATH"));
  }
  if (const auto install = host::pick_rocm(installs, rocm)) folders.push_back(install->folder / "bin");
  if (const auto hipcc = folders.empty() ? std::nullopt : find_program("hipcc", join(folders, ":"))) {
    return fs::canonical(*hipcc);
  }
  Strings versions;
  for (const host::RocmInstall& install : installs) versions.push_back(install.version);
  fail(Fault::machine,
       rocm.empty() ? "there is no hipcc on PATH" : "there is no hipcc of ROCm " + rocm + " in /opt",
       "load ROCm's module, or install its HIP compiler" +
           (versions.empty() ? "" : "; --rocm chooses among " + join(versions, ", ")));
}

fs::path build_hip_module(const fs::path& hipcc, Strings targets, const Environment& environment,
                          ToolRunner& tools) {
  if (targets.empty()) targets = targets_known_to(hipcc);
  const bool is_for_all = ::access(own_library("").c_str(), W_OK) == 0;
  fs::path module = absolute_path(built_below(is_for_all ? own_library("") : user_places(environment).data));
  const Umask readable(022);
  make_sealed(module.parent_path());
  const WorkFolder work(module.parent_path());

  // hipcc hands its arguments to a shell, so the paths of molrun and its folders stay out of them.
  write_link(work.path() / "src", installed_folder() / "src");
  Command command{{"env", "--chdir=" + work.path().string(), hipcc, "--genco", "-Isrc", "-o", module_name}};
  append(command.argv, words(MOLRUN_HIP_FLAGS " src/analysis/kernels/hip/kernels.hip"));
  for (const std::string& target : targets) command.argv.push_back("--offload-arch=" + target);
  if (tools.run("compiling for " + join(targets, ", "), command) != 0) {
    tools.fail_to("build the kernels with " + hipcc.string(),
                  "if it calls a target invalid, load a newer ROCm");
  }
  try {
    analysis::targets_in(work.path() / module_name);
  } catch (const Error& error) {
    fail(Fault::machine, error.what(), "choose another ROCm with --rocm");
  }
  fs::rename(work.path() / module_name, module);
  return module;
}

}  // namespace molrun::store
