#include "runtimes/podman_remedies.hpp"

#include <fmt/core.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "host/sysfs.hpp"

namespace molrun::runtimes {
namespace {

// As root, Podman asks for limits far above the usual ones, and fails if it may not have them.
Remedy keep_limits() {
  const auto option = [](const char* name, auto resource, rlim_t ceiling) {
    rlimit limit{};
    ::getrlimit(resource, &limit);
    return fmt::format("--ulimit={0}={1}:{1}", name, std::min(limit.rlim_max, ceiling));
  };
  // Podman lowers its own limit on processes to pid_max before it starts anything.
  const auto pid_max = host::read_number("/proc/sys/kernel/pid_max");
  return {.name = "limits",
          .reason = "resource limits cannot be raised here, so containers keep the present ones",
          .foreseen = ::geteuid() == 0 && ::prctl(PR_CAPBSET_READ, CAP_SYS_RESOURCE) == 0,
          .symptoms = {"rlimit"},
          .build_and_run = {option("nofile", RLIMIT_NOFILE, 1 << 20),
                            option("nproc", RLIMIT_NPROC, static_cast<rlim_t>(pid_max.value_or(32768)))}};
}

// After su, or in a batch job, the variable names a folder that is gone or someone else's.
bool is_foreign(const std::string& runtime_folder) {
  struct stat status {};
  return !runtime_folder.empty() &&
         (::stat(runtime_folder.c_str(), &status) != 0 || status.st_uid != ::geteuid());
}

}  // namespace

std::vector<Remedy> podman_remedies(const Environment& environment) {
  std::vector<Remedy> remedies{keep_limits()};
  remedies.push_back({.name = "runtime-folder",
                      .reason = "XDG_RUNTIME_DIR is not a folder of this user's, so Podman runs without it",
                      .foreseen = ::geteuid() != 0 && is_foreign(variable(environment, "XDG_RUNTIME_DIR")),
                      .symptoms = {"XDG_RUNTIME_DIR", "mkdir /run/user/"},
                      .prefix = {"env", "-u", "XDG_RUNTIME_DIR"}});
  remedies.push_back({.name = "no-systemd",
                      .reason = "there is no systemd session, so Podman manages cgroups itself",
                      .symptoms = {"sd-bus", "dbus", "systemd", "journal"},
                      .global = {"--cgroup-manager=cgroupfs", "--events-backend=file"}});
  if (find_program("runc", variable(environment, "PATH"))) {
    remedies.push_back({.name = "runc",
                        .reason = "crun does not work with this machine's cgroups, so Podman uses runc",
                        .foreseen = is_present("/sys/fs/cgroup/unified"),
                        .symptoms = {"crun"},
                        .global = {"--runtime=runc"}});
  }
  remedies.push_back(
      {.name = "pids",
       .reason = "cgroups cannot count processes here, so Podman's limit on them is left as it is",
       .symptoms = {"pids"}});
  remedies.push_back({.name = "no-cgroups",
                      .reason = "cgroups cannot be created here, so containers run without their own",
                      .symptoms = {"/sys/fs/cgroup"},
                      .run_only = {"--cgroups=disabled"}});
  return remedies;
}

bool shows_symptom(const std::string& complaint, const Strings& symptoms) {
  return std::ranges::any_of(symptoms,
                             [&](const std::string& symptom) { return contains(complaint, symptom); });
}

}  // namespace molrun::runtimes
