#include "host/devices.hpp"

#include <fmt/core.h>
#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

namespace molrun::host {
namespace {

Problem no_access(const fs::path& file, const struct stat& status) {
  const std::string message = "this user may not open " + file.string();
  const group* owners = ::getgrgid(status.st_gid);
  if (status.st_gid == 0 || (status.st_mode & S_IWGRP) == 0) {
    return {message, "an administrator makes it writable for the group render, with a udev rule"};
  }
  return {message, fmt::format("an administrator runs: usermod -aG {} USER; then log in again",
                               owners != nullptr ? owners->gr_name : std::to_string(status.st_gid))};
}

void add_file(Devices& devices, const fs::path& target, const fs::path& root) {
  // A capture of a machine usually has no dev/, and then the files are taken on trust.
  const bool is_checkable = is_present(root / "dev");
  const fs::path source = is_checkable ? root / target.relative_path() : target;
  devices.files.push_back({source, target});
  if (!is_checkable) return;
  struct stat status {};
  if (::stat(source.c_str(), &status) != 0) {
    devices.missing.push_back(
        {source.string() + " does not exist",
         "an administrator loads the driver with: modprobe amdgpu; a container has to be given the device"});
    return;
  }
  if (::access(source.c_str(), R_OK | W_OK) != 0) devices.denied.push_back(no_access(source, status));
  if (status.st_gid != 0) devices.groups.insert(status.st_gid);
  const bool is_open_anyway =
      (status.st_mode & S_IWOTH) != 0 || status.st_uid == ::geteuid() || status.st_gid == ::getegid();
  if (!is_open_anyway && std::ranges::count(supplementary_groups(), status.st_gid) > 0) {
    devices.needs_own_groups = true;
  }
}

}  // namespace

Devices devices_of(const std::vector<Gpu>& gpus, const fs::path& root) {
  Devices devices;
  for (const Gpu& gpu : gpus) {
    if (gpu.vendor == Vendor::nvidia) {
      devices.cdi_names.push_back(fmt::format("nvidia.com/gpu={}", gpu.ordinal));
      continue;
    }
    if (devices.files.empty()) add_file(devices, "/dev/kfd", root);
    add_file(devices, "/dev/dri/" + unit_name(gpu), root);
  }
  return devices;
}

bool has_cdi_spec(const fs::path& root) {
  for (const char* folder : {"etc/cdi", "var/run/cdi"}) {
    std::error_code absent;
    for (const fs::path& file : fs::directory_iterator(root / folder, absent)) {
      if (contains(read_if_readable(file).value_or(""), "nvidia.com/gpu")) return true;
    }
  }
  return false;
}

std::vector<unsigned> supplementary_groups() {
  std::vector<gid_t> groups(static_cast<std::size_t>(::getgroups(0, nullptr)));
  if (::getgroups(static_cast<int>(groups.size()), groups.data()) < 0) groups.clear();
  return groups;
}

}  // namespace molrun::host
