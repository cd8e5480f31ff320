#include "host/rocm.hpp"

#include "host/sysfs.hpp"
#include "support/version.hpp"

namespace molrun::host {

std::vector<RocmInstall> find_rocm(const fs::path& root) {
  std::vector<RocmInstall> installs;
  const fs::path usual = root / "opt/rocm";
  std::error_code absent;
  for (const fs::path& folder : fs::directory_iterator(root / "opt", absent)) {
    const std::string name = folder.filename();
    if (!name.starts_with("rocm-") || parse_version(name.substr(5)).empty()) continue;
    // By name too, since in a capture of a machine the link may point out of the capture.
    const bool is_default =
        fs::equivalent(folder, usual, absent) || fs::read_symlink(usual, absent).filename() == name;
    installs.push_back({name.substr(5), folder, is_default});
  }
  const std::string version = split(read_attribute(usual / ".info/version"), '-').front();
  if (!parse_version(version).empty() && std::ranges::none_of(installs, &RocmInstall::is_default)) {
    installs.push_back({version, usual, true});
  }
  std::ranges::sort(installs, {}, [](const RocmInstall& install) { return parse_version(install.version); });
  return installs;
}

std::vector<RocmInstall> find_rocm_modules(const Environment& environment) {
  std::vector<RocmInstall> modules;
  for (const std::string& folder : split(variable(environment, "MODULEPATH"), ':')) {
    if (folder.empty()) continue;
    std::error_code absent;
    for (const fs::path& file : fs::directory_iterator(fs::path(folder) / "rocm", absent)) {
      const std::string version = file.extension() == ".lua" ? file.stem() : file.filename();
      if (!parse_version(version).empty()) modules.push_back({version});
    }
  }
  std::ranges::sort(modules, {}, [](const RocmInstall& install) { return parse_version(install.version); });
  return modules;
}

std::optional<RocmInstall> pick_rocm(const std::vector<RocmInstall>& installs, const std::string& version) {
  std::optional<RocmInstall> picked;
  for (const RocmInstall& install : installs) {
    if (version.empty() ? install.is_default
                        : agree(parse_version(install.version), parse_version(version))) {
      picked = install;
    }
  }
  return picked;
}

}  // namespace molrun::host
