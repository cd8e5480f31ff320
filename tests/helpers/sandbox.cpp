#include "helpers/sandbox.hpp"

#include <fcntl.h>

#include <thread>

#include "support/time.hpp"

namespace molrun {

Sandbox::Sandbox()
    : env{{"MOLRUN_HOME", path() / "home"},
          {"MOLRUN_OFFLINE", "1"},
          {"MOLRUN_PATH", ""},
          {"MOLRUN_SITE", "local"},
          {"SLURM_CONF", path() / "no-slurm.conf"},

          {"ENROOT_DATA_PATH", path() / "enroot"},
          {"ENROOT_CACHE_PATH", path() / "enroot-cache"},
          {"MOLRUN_LEASE_DIR", path() / "leases"},
          {"DOCKER_HOST", "unix://" + (path() / "docker.sock").string()}},
      launcher{build_folder() / "molrun"} {
  for (const char* store : {"podman", "images"}) {
    make_folders(build_folder() / "test-stores" / store);
    write_link(path() / "home" / store, build_folder() / "test-stores" / store);
  }
}

Command Sandbox::command(const Strings& argv) const {
  Strings inside = gateway;
  append(inside, {"env", "--chdir=" + path().string()});
  append(inside, argv);
  return {inside, env};
}

Command Sandbox::molrun_command(const Strings& args) const {
  Strings argv = launcher;
  append(argv, args);
  return command(argv);
}

Process Sandbox::start(const Strings& args) const {
  const File log(path() / "background.log", O_WRONLY | O_CREAT | O_APPEND);
  return {molrun_command(args), {.out = log.descriptor(), .err = log.descriptor()}};
}

void Sandbox::recipe(const std::string& body) {
  write("r.yaml", "format: 1\nname: r\nimage: debian\n" + body);
}

bool eventually(const std::function<bool()>& condition) {
  const Stopwatch watch;
  while (!condition()) {
    if (watch.seconds() > 600) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return true;
}

}  // namespace molrun
