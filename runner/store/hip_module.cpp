#include "store/hip_module.hpp"

#include <unistd.h>

#include "analysis/kernels/backend.hpp"
#include "host/rocm.hpp"
#include "host/sysfs.hpp"
#include "store/depot.hpp"
#include "support/console.hpp"
#include "support/error.hpp"
#include "support/pattern.hpp"
#include "support/places.hpp"
#include "support/process.hpp"

namespace molrun {
namespace {

constexpr const char* module_name = "molrun-hip.so";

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

}  // namespace

fs::path find_hip_module(const Environment& environment) {
  for (const fs::path& folder : {user_places(environment).data, own_library("")}) {
    if (is_present(built_below(folder))) return built_below(folder);
  }
  return own_library(module_name);
}

Strings targets_in(const fs::path& module) {
  constexpr std::string_view label = "amdgcn-amd-amdhsa--";
  const std::string code = read_file(module);
  Strings targets;
  for (std::size_t at = code.find(label); at != std::string::npos; at = code.find(label, at)) {
    at += label.size();
    // The next entry's offset follows the name at once, so its end is told by its form.
    const auto target = Pattern("^(gfx(?:9[0-9a-f]{2}|1[0-9a-f]{3}))").find_in(code.substr(at, 8));
    if (target && !is_one_of(*target, targets)) targets.push_back(*target);
  }
  return targets;
}

fs::path find_hipcc(const std::string& rocm, const Environment& environment) {
  const std::vector<RocmInstall> installs = find_rocm(system_root(environment));
  Strings folders;
  if (rocm.empty()) {
    if (const std::string named = variable(environment, "ROCM_PATH"); !named.empty()) {
      folders = {named + "/bin"};
    }
    folders.push_back(variable(environment, "PATH"));
  }
  if (const auto install = pick_rocm(installs, rocm)) folders.push_back(install->folder / "bin");
  if (const auto hipcc = folders.empty() ? std::nullopt : find_program("hipcc", join(folders, ":"))) {
    return fs::canonical(*hipcc);
  }
  Strings versions;
  for (const RocmInstall& install : installs) versions.push_back(install.version);
  fail(Fault::machine,
       rocm.empty() ? "there is no hipcc on PATH" : "there is no hipcc of ROCm " + rocm + " in /opt",
       "load ROCm's module, or install its HIP compiler" +
           (versions.empty() ? "" : "; --rocm chooses among " + join(versions, ", ")));
}

fs::path build_hip_module(const fs::path& hipcc, Strings targets, const Environment& environment,
                          Chores& chores) {
  if (targets.empty()) targets = targets_known_to(hipcc);
  const bool is_for_all = ::access(own_library("").c_str(), W_OK) == 0;
  fs::path module = absolute_path(built_below(is_for_all ? own_library("") : user_places(environment).data));
  const Umask readable(022);
  make_sealed(module.parent_path());
  const WorkFolder work(module.parent_path());

  // hipcc hands its arguments to a shell, so the paths of molrun and its folders stay out of them.
  write_link(work.path() / "src", installed_folder() / "src");
  // With the path of ROCm's libraries in it, it loads also for a user who has not loaded that ROCm.
  const fs::path rocm = hipcc.parent_path().parent_path();
  Command command{{"env", "--chdir=" + work.path().string(), hipcc, "-std=c++20", "-O3", "-shared", "-fPIC",
                   "-Isrc", "-Wl,-rpath," + (rocm / "lib").string(), "-o", module_name, "-xhip",
                   "src/analysis/kernels/hip/module.cpp"}};
  for (const std::string& target : targets) command.argv.push_back("--offload-arch=" + target);
  if (chores.run("compiling for " + join(targets, ", "), command) != 0) {
    chores.give_up(
        "build the kernels with " + hipcc.string(),
        "if it calls a target invalid, load a newer ROCm; if it lacks a header, install GCC 11 or later");
  }
  try {
    require_loadable(work.path() / module_name);
  } catch (const Error& error) {
    fail(Fault::machine, error.what(),
         "load the modules that this ROCm needs to run, or choose another with --rocm");
  }
  fs::rename(work.path() / module_name, module);
  return module;
}

}  // namespace molrun
