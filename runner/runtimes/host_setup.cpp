#include "runtimes/host_setup.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/rocm.hpp"
#include "support/version.hpp"

namespace molrun::runtimes {
namespace {

std::string prepend(const std::string& name, const Strings& folders) {
  return fmt::format(R"(export {0}={1}"${{{0}:+:${0}}}")", name, shell_quote(join(folders, ":")));
}

void load_modules(SetupScript& script, const Strings& modules, const Environment& environment) {
  if (!environment.contains("MODULESHOME") && matching_paths("/etc/profile.d/*mod*.sh").empty()) {
    script.problems.push_back(
        {"module " + modules.front() + " cannot be loaded: this machine has no module command",
         "run it on one of the site's machines, or set MODULESHOME"});
  }
  Strings load{"module", "load"};
  append(load, modules);
  script.lines.emplace_back(define_module);
  // The job or the login may have loaded another version, with which this one would conflict.
  if (std::ranges::any_of(modules, [](const std::string& name) { return name.starts_with("rocm/"); })) {
    script.lines.emplace_back("{ module unload rocm || true; }");
  }
  script.lines.push_back(shell_line({load}));
}

void activate_conda(SetupScript& script, const std::string& name, const Environment& environment) {
  if (script.lines.empty() && !environment.contains("CONDA_EXE") && !has_program(environment, "conda")) {
    script.problems.push_back(
        {"conda environment " + name + " cannot be activated: there is no conda on PATH",
         "add --module with the module that has conda, or name the environment's folder with --venv"});
  }
  append(script.lines,
         {R"x(eval "$("${CONDA_EXE:-conda}" shell.bash hook)")x", "conda activate " + shell_quote(name)});
}

void select_rocm(SetupScript& script, const std::string& version, const fs::path& root,
                 const Environment& environment) {
  const std::vector<host::RocmInstall> installs = host::find_rocm(root);
  const auto install = host::pick_rocm(installs, version);
  if (!install) {
    const std::vector<host::RocmInstall> modules = host::find_rocm_modules(environment);
    if (const auto module = host::pick_rocm(modules, version)) {
      return load_modules(script, {"rocm/" + module->version}, environment);
    }
    Strings versions;
    for (const auto* list : {&installs, &modules}) {
      for (const host::RocmInstall& other : *list) versions.push_back(other.version);
    }
    script.problems.push_back(
        {fmt::format("ROCm {} is not installed in {}, nor as a module", version, (root / "opt").string()),
         versions.empty() ? "no version is; an image brings its own: leave out --runtime host"
                          : "choose from: " + join(versions, ", ")});
    return;
  }
  const fs::path& folder = install->folder;
  append(script.lines, {"export ROCM_PATH=" + shell_quote(folder.string()), prepend("PATH", {folder / "bin"}),
                        prepend("LD_LIBRARY_PATH", {folder / "lib", folder / "hip/lib"})});
}

}  // namespace

SetupScript script_for(const catalog::HostSetup& setup, const fs::path& root,
                       const Environment& environment) {
  SetupScript script;
  const auto require = [&](const fs::path& file, const std::string& hint) {
    if (!is_present(file)) script.problems.push_back({file.string() + " is not on this machine", hint});
  };
  if (!setup.modules.empty()) load_modules(script, setup.modules, environment);
  if (!setup.source.empty()) {
    require(setup.source,
            "run it on one of the site's machines, or use an environment of your own: --venv DIR");
    script.lines.push_back("source " + shell_quote(setup.source.string()));
  }
  if (!setup.conda.empty()) activate_conda(script, setup.conda, environment);
  if (!setup.venv.empty()) {
    if (setup.uv.packages.empty()) {
      require(setup.venv / "bin", "name the folder of a Python or conda environment");
    }
    append(script.lines, {"unset PYTHONHOME", "export VIRTUAL_ENV=" + shell_quote(setup.venv.string()),
                          prepend("PATH", {setup.venv / "bin"})});
  }
  if (!setup.rocm.empty()) select_rocm(script, setup.rocm, root, environment);
  return script;
}

std::string describe(const catalog::HostSetup& setup) {
  Strings parts;
  for (const std::string& name : setup.modules) parts.push_back("module " + name);
  if (!setup.source.empty()) parts.push_back("script " + setup.source.string());
  if (!setup.conda.empty()) parts.push_back("conda environment " + setup.conda);
  if (!setup.venv.empty()) parts.push_back("environment " + setup.venv.string());
  if (!setup.rocm.empty()) parts.push_back("ROCm " + setup.rocm);
  return join(parts, ", ");
}

}  // namespace molrun::runtimes
