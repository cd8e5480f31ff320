// What the system tests share. They drive the real program, real Podman and real GROMACS.
#pragma once

#include "execution/record.hpp"
#include "helpers/sandbox.hpp"
#include "helpers/testing.hpp"

namespace molrun {

// Whether a command ended with this code; if not, the failure shows all that it printed.
testing::AssertionResult exits(int code, const Output& output);

// molrun's child is the supervisor, whose child is the runtime's client.
int child_of(int pid);

// The base fixture for end-to-end tests. It runs the real molrun in a sandbox, with a chosen container
// runtime, Slurm cluster or made-up GPUs.
class SystemTest : public testing::Test, public Sandbox {
 protected:
  // `molrun run r.yaml --out out`, with the fixture's runtime.
  [[nodiscard]] Strings run_args(const Strings& more = {}) const;
  Output run(const Strings& more = {}) { return molrun(run_args(more)); }

  // The record, as `molrun status` tells it.
  Record status(const std::string& folder = "out");

  // "a:succeeded b:skipped"
  std::string step_statuses(const std::string& folder = "out");

  // Gives up when the process ends.
  [[nodiscard]] testing::AssertionResult wait_for_file(Process& process, const fs::path& name) const;

  // Processes and containers that the run's steps have left.
  Strings leftovers(const std::string& folder = "out");

  // Makes it the fixture's runtime. For docker, a daemon listens on the sandbox's socket. For pyxis,
  // molrun is in an allocation.
  void use_runtime(const std::string& name);

  // From here on commands run on the login node of scripts/cluster. `conf` is added to its slurm.conf.
  void use_cluster(const std::string& conf = "");

  // The same for its strict cluster, as an ordinary user with an empty store. The sandbox is on shared
  // storage. The cluster's variables, such as CLUSTER_MAX_JOBS, go in `env` first.
  void use_strict_cluster(const std::string& conf = "");

  // As a shell on the node would be, after `salloc` with these options.
  void enter_allocation(const Strings& options);

  // For after those, which may have skipped the test.
  static bool cannot_go_on() { return IsSkipped() || HasFatalFailure(); }

  // Makes root/ the machine that molrun sees, with so many MI100 and their device files.
  void use_gpus(int count, unsigned group = 0);

  // From here on molrun runs as this user, who need have no account, with a home of that user's own. Only
  // root can do so.
  void become(unsigned uid, const std::string& groups = "");

  void TearDown() override;

  std::string runtime = "host";

 private:
  void serve_docker();

  void start_cluster(Strings argv, const std::string& conf);

  void take_variables(const fs::path& file, const std::string& expression);

  std::optional<Process> docker_daemon_;
  std::optional<Process> cluster_;
  int login_shell_ = 0;
};

// The fixture for end-to-end tests whose steps run in Podman.
class InPodman : public SystemTest {
 protected:
  void SetUp() override { use_runtime("podman"); }
};

// The fixture for end-to-end tests that are repeated for several runtimes, with and without containers.
class InEachRuntime : public SystemTest, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override { use_runtime(GetParam()); }
};

}  // namespace molrun

#define IN_RUNTIMES(Suite, ...)                                     \
  INSTANTIATE_TEST_SUITE_P(In, Suite, testing::Values(__VA_ARGS__), \
                           [](const auto& test) { return test.param; })
#define IN_EACH_RUNTIME(Suite) IN_RUNTIMES(Suite, "host", "podman", "docker", "apptainer", "enroot", "pyxis")
