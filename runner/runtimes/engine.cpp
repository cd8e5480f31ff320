#include "runtimes/engine.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include "host/cores.hpp"
#include "host/devices.hpp"
#include "host/visibility.hpp"

namespace molrun::runtimes {
namespace {

Strings device_options(const Launch& launch) {
  const host::Devices devices = host::devices_of(launch.gpus, launch.root);
  Strings options;
  for (const auto& [source, target] : devices.files) {
    options.push_back("--device=" + (source == target ? source.string() : join({source, target}, ":")));
  }
  for (const std::string& name : devices.cdi_names) options.push_back("--device=" + name);
  // ROCm places memory near the GPU with system calls that the default filter refuses.
  if (!devices.files.empty()) options.emplace_back("--security-opt=seccomp=unconfined");
  return options;
}

// The devices are the only filter, so a variable that the image sets has to go. The name is on the command
// line for other users to see that the lease is in use. Pinning is from inside, as rootless Podman has no
// cpuset.
Strings with_lease(const Launch& launch) {
  Strings argv;
  if (!launch.gpus.empty() || !launch.cpus.empty()) {
    argv = {"sh", "-c",
            fmt::format(R"(unset {}; exec "$@")", join(host::overruling_variables(launch.command.env), " ")),
            launch.name};
  }
  if (!launch.cpus.empty()) append(argv, {"taskset", "-c", host::format_ranges(launch.cpus)});
  append(argv, launch.command.argv);
  return argv;
}

// Podman 3 cannot read the quotes that --mount needs for some paths. --volume needs none, but takes no colon.
std::string engine_mount_option(const catalog::Mount& mount) {
  const std::string paths = mount.source.string() + mount.target.string();
  if (csv_field(paths) == paths || contains(paths, ":")) return mount_option(mount);
  return "--volume=" + mount.source.string() + ":" + mount.target.string() + (mount.read_only ? ":ro" : "");
}

}  // namespace

std::string mount_option(const catalog::Mount& mount) {
  return "--mount=type=bind," + csv_field("src=" + mount.source.string()) + "," +
         csv_field("dst=" + mount.target.string()) + (mount.read_only ? ",ro" : "");
}

Strings run_arguments(const Launch& launch, const Strings& own) {
  if (is_parallel(launch.spread)) {
    fail(Fault::usage, "Podman and Docker cannot run a step with several ranks or on several nodes",
         "choose --runtime pyxis, enroot, apptainer or host");
  }
  // --init, because a program that is pid 1 ignores SIGTERM. No log driver, because molrun keeps the log.
  Strings run{"run", "--rm", "--init", "--name=" + launch.name, "--pull=never", "--log-driver=none"};
  // Relabelling for SELinux would change shared storage for everyone, so labels are off instead.
  append(run, {"--security-opt=label=disable", "--entrypoint="});
  // As on the host. The usual 64 MB are too few for PyTorch's loaders, RCCL and MPI.
  run.push_back(
      fmt::format("--shm-size={}m", (::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE) >> 20U) / 2));
  run.emplace_back(launch.network ? "--network=host" : "--network=none");
  if (launch.interactive) run.emplace_back("--interactive");
  if (launch.terminal) run.emplace_back("--tty");
  append(run, own);
  append(run, device_options(launch));
  for (const catalog::Mount& mount : launch.mounts) run.push_back(engine_mount_option(mount));
  run.push_back("--workdir=" + launch.directory.string());
  for (const auto& [name, value] : launch.command.env) run.push_back(join({"--env", name, value}, "="));
  for (const std::string& name : launch.secrets) run.push_back("--env=" + name);
  run.push_back(launch.image);
  append(run, with_lease(launch));
  return run;
}

std::vector<Problem> container_problems(const Launch& launch) {
  if (host::devices_of(launch.gpus, launch.root).cdi_names.empty() || host::has_cdi_spec(launch.root)) {
    return {};
  }
  return {{"nothing describes this machine's NVIDIA GPUs to containers (CDI)",
           "an administrator installs NVIDIA's container toolkit and runs: nvidia-ctk cdi generate "
           "--output=/etc/cdi/nvidia.yaml"}};
}

void require_container_started(const std::string& engine, const std::string& program, int exit_code,
                               const std::string& output) {
  // These are the codes of an engine's own failures, though a program may use them too.
  const bool is_engines_code = exit_code >= 125 && exit_code <= 127;
  const bool is_missing = contains(output, "exec " + program + " failed") ||
                          contains(output, "exec: " + program + ":") ||
                          contains(output, "failed to execute " + program);
  if (contains(output, "failed to exec pid1") || (is_engines_code && is_missing)) {
    fail(Fault::work, "the image cannot start '" + program + "'",
         "check the program's name; molrun exec IMAGE opens a shell to look around in");
  }
  if (is_engines_code && (output.starts_with("Error: ") || output.starts_with("docker: "))) {
    fail(Fault::machine, engine + " could not start its container");
  }
}

}  // namespace molrun::runtimes
