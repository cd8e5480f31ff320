#include "runtimes/runtime.hpp"

#include "runtimes/docker.hpp"
#include "runtimes/host.hpp"
#include "runtimes/podman.hpp"

namespace molrun {

std::unique_ptr<Runtime> make_runtime(const std::string& name, const Environment& environment) {
  if (name == "podman") return make_podman_runtime(environment);
  if (name == "docker") return make_docker_runtime(environment);
  if (name == "host") return make_host_runtime(environment);
  fail(Fault::usage, "unknown runtime '" + name + "'", suggest(name, runtime_names()));
}

}  // namespace molrun
