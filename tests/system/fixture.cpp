#include "system/fixture.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "execution/run_folder.hpp"
#include "helpers/machines.hpp"
#include "plan/plan.hpp"

namespace molrun {

testing::AssertionResult exits(int code, const Output& output) {
  if (output.exit_code == code) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "exit code " << output.exit_code << "\n" << output.out << output.err;
}

Strings SystemTest::run_args(const Strings& more) const {
  Strings args{"run", "r.yaml", "--out", "out", "--runtime", runtime};
  append(args, more);
  return args;
}

Record SystemTest::status(const std::string& folder) {
  const Output output = molrun({"status", folder, "--json"});
  EXPECT_TRUE(exits(0, output));
  return decode_file<Record>(write("status.json", output.out)).value();
}

std::string SystemTest::step_statuses(const std::string& folder) {
  Strings parts;
  for (const StepRecord& step : status(folder).steps) parts.push_back(step.name + ":" + to_text(step.status));
  return join(parts, " ");
}

testing::AssertionResult SystemTest::wait_for_file(Process& process, const fs::path& name) const {
  eventually([&] { return is_present(path() / name) || process.poll(); });
  if (is_present(path() / name)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << name << " never appeared\n" << read("background.log");
}

Strings SystemTest::leftovers(const std::string& folder) {
  Strings found;
  for (const Attempt& attempt : RunFolder(path() / folder).last_attempts()) {
    const AttemptStart step = attempt.start();
    for (const int pid : marked_processes(step_variable, step.mark)) {
      found.push_back("process " + std::to_string(pid));
    }
    if (step.discard.empty()) continue;
    Strings exists(step.discard.begin(), std::ranges::find(step.discard, "rm"));
    append(exists, {"container", "inspect", step.mark});
    if (capture(command(exists)).exit_code == 0) found.push_back("container " + step.mark);
  }
  return found;
}

void SystemTest::use_runtime(const std::string& name) {
  runtime = name;
  if (name == "host") return;
  NEED(is_installed(name), name);
  if (name != "docker") return;
  NEED(::geteuid() == 0 && is_installed("dockerd"), "root, and dockerd");
  serve_docker();
}

// With a network and a /run of its own, the daemon leaves the machine's own Docker alone. All sandboxes share
// its images, in turn.
void SystemTest::serve_docker() {
  const fs::path images = build_folder() / "test-docker";
  make_folders(images);
  const File log(path() / "dockerd.log", O_WRONLY | O_CREAT);
  Process& daemon = docker_daemon_.emplace(
      command({"flock", "--no-fork", images, "unshare", "--net", "--mount", "sh", "-c",
               R"(mount -t tmpfs run /run && exec "$@")", "sh", "dockerd", "--config-file",
               write("dockerd.json", "{}"), "--host", env.at("DOCKER_HOST"), "--data-root", images,
               "--bridge=none", "--iptables=false"}),
      SpawnOptions{.out = log.descriptor(), .err = log.descriptor()});
  eventually([&] { return contains(read("dockerd.log"), "API listen on") || daemon.poll(); });
  ASSERT_FALSE(daemon.poll()) << read("dockerd.log");
  fs::permissions(path() / "docker.sock", fs::perms::all);
  ASSERT_TRUE(exits(0, molrun({"exec", "debian", "--runtime", "docker", "--", "true"})));
}

void SystemTest::TearDown() {
  if (!docker_daemon_) return;
  docker_daemon_->signal(SIGTERM);
  docker_daemon_->wait();
}

void SystemTest::use_gpus(int count, unsigned group) {
  env["MOLRUN_SYSROOT"] = path() / "root";
  for (int index = 0; index < count; ++index) add_gpu(path() / "root", index);
  add_devices(path() / "root", count, group);
}

void SystemTest::become(unsigned uid, const std::string& groups) {
  // The build folder may be closed to others.
  if (!is_present(path() / "installed")) {
    ASSERT_TRUE(
        exits(0, capture({{"cmake", "--install", build_folder(), "--prefix", path() / "installed"}})));
  }
  fs::permissions(path(), fs::perms::all | fs::perms::sticky_bit);
  const std::string user = std::to_string(uid);
  env["HOME"] = env["MOLRUN_HOME"] = path() / ("home-" + user);
  launcher = {"setpriv", "--reuid=" + user, "--regid=" + user,
              groups.empty() ? "--clear-groups" : "--groups=" + groups, path() / "installed/bin/molrun"};
}

int child_of(int pid) { return std::stoi(read_file(fmt::format("/proc/{0}/task/{0}/children", pid))); }

}  // namespace molrun
