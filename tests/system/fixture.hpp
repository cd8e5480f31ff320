// What the system tests share. They drive the real program, real Podman and real GROMACS.
#pragma once

#include "execution/record.hpp"
#include "helpers/sandbox.hpp"
#include "helpers/testing.hpp"

namespace molrun {

// Whether a command ended with this code; if not, the failure shows all that it printed.
testing::AssertionResult exits(int code, const Output& output);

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

  std::string runtime = "host";
};

class InPodman : public SystemTest {
 protected:
  void SetUp() override;
};

// For what must hold with and without a container.
class InEachRuntime : public SystemTest, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override;
};

}  // namespace molrun

#define IN_EACH_RUNTIME(Suite)                                           \
  INSTANTIATE_TEST_SUITE_P(In, Suite, testing::Values("host", "podman"), \
                           [](const auto& test) { return test.param; })
