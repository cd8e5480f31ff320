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
  // No distribution has these two, so not even CI needs them.
  if (is_one_of(name, {"enroot", "pyxis"}) && !is_installed("enroot")) GTEST_SKIP() << "needs Enroot";
  if (name == "pyxis") {
    if (variable(own_environment(), "CLUSTER_PYXIS").empty()) {
      GTEST_SKIP() << "needs Pyxis, named by CLUSTER_PYXIS";
    }
    use_cluster();
    if (!cannot_go_on()) enter_allocation({"--cpus-per-task=4", "--gres=gpu:4"});
    return;
  }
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

void SystemTest::take_variables(const fs::path& file, const std::string& expression) {
  const Pattern wanted(expression, Pattern::Use::match);
  for (const std::string& line : split(read(file), '\0')) {
    if (wanted.matches(line)) env[split(line, '=').front()] = line.substr(line.find('=') + 1);
  }
}

void SystemTest::use_cluster(const std::string& conf) {
  NEED(::geteuid() == 0 && is_installed("slurmctld"), "root, and Slurm");
  start_cluster({source_folder() / "scripts/cluster"}, conf);
}

void SystemTest::use_strict_cluster(const std::string& conf) {
  NEED(::geteuid() == 0 && is_installed("slurmdbd") && is_installed("mariadbd") && is_installed("bindfs"),
       "root, slurmdbd, MariaDB and bindfs");
  for (const char* name : {"MOLRUN_HOME", "MOLRUN_LEASE_DIR", "ENROOT_DATA_PATH", "ENROOT_CACHE_PATH"}) {
    env.erase(name);
  }
  env["CLUSTER_SHOW"] = path().string() + ":" + build_folder().string();
  fs::permissions(path(), fs::perms::all);
  start_cluster({source_folder() / "scripts/cluster", "--strict", "env", "--chdir=" + path().string()}, conf);
  if (cannot_go_on()) return;
  take_variables("login.env", "^(HOME|USER|LOGNAME)=");
  append(gateway, {"setpriv", "--reuid", env.at("USER"), "--regid", std::string(trim(read("login.gid"))),
                   "--init-groups", "env", "--unset=XDG_RUNTIME_DIR", "--unset=TMPDIR"});
}

void SystemTest::start_cluster(Strings argv, const std::string& conf) {
  append(argv, {"sh", "-c",
                R"(env -0 > login.env; id -g > login.gid; echo $$ > draft; mv draft login.pid
exec tail --pid="$0" -s 0.2 -f /dev/null)",
                std::to_string(::getpid())});
  Command cluster = command(argv);
  cluster.env["CLUSTER_CONF"] = conf;
  const File log(path() / "cluster.log", O_WRONLY | O_CREAT);
  ASSERT_TRUE(wait_for_file(
      cluster_.emplace(cluster,
                       SpawnOptions{.out = log.descriptor(), .err = log.descriptor(), .orphan_signal = 0}),
      "login.pid"))
      << read("cluster.log");
  take_variables("login.env", "^(CLUSTER|MODULEPATH|MOLRUN_SYSROOT|OMPI_.*|PATH|SLURM_CONF)=");
  login_shell_ = std::stoi(read("login.pid"));
  gateway = {"nsenter", "--net", "--uts", "--mount", "--target", std::to_string(login_shell_)};
}

void SystemTest::enter_allocation(const Strings& options) {
  Strings sbatch{"sbatch", "--output=/dev/null", "--wrap=env -0 > draft; mv draft job.env; sleep 3600"};
  append(sbatch, options);
  ASSERT_TRUE(exits(0, capture(command(sbatch))));
  ASSERT_TRUE(wait_for_file(cluster_.value(), "job.env"));
  take_variables("job.env", "^(SLURMD?_|ROCR_)");
}

void SystemTest::TearDown() {
  if (cluster_ && login_shell_ != 0) {
    ::kill(login_shell_, SIGTERM);
    cluster_->wait();
  }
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
