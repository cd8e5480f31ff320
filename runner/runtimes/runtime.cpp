#include "runtimes/runtime.hpp"

#include "host/slurm.hpp"
#include "runtimes/apptainer.hpp"
#include "runtimes/docker.hpp"
#include "runtimes/enroot.hpp"
#include "runtimes/host.hpp"
#include "runtimes/podman.hpp"
#include "runtimes/pyxis.hpp"
#include "support/process.hpp"

namespace molrun {

bool is_installed_runtime(const std::string& name, const Environment& environment) {
  if (name != "pyxis") return name == "host" || has_program(environment, name);
  return has_slurm(environment) && contains(capture({{"srun", "--help"}}).out, "--container-image");
}

std::unique_ptr<Runtime> make_runtime(const std::string& name, const Environment& environment) {
  if (name == "podman") return make_podman_runtime(environment);
  if (name == "docker") return make_docker_runtime(environment);
  if (name == "apptainer") return make_apptainer_runtime(environment);
  if (name == "enroot") return make_enroot_runtime(environment);
  if (name == "pyxis") return make_pyxis_runtime(environment);
  if (name == "host") return make_host_runtime(environment);
  fail(Fault::usage, "unknown runtime '" + name + "'", suggest(name, runtime_names()));
}

}  // namespace molrun
