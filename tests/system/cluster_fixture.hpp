// Tests on the login node of a real Slurm cluster.
#pragma once

#include "system/fixture.hpp"

namespace molrun {

// The fixture for tests that submit runs from the login node of a private Slurm cluster.
class OnCluster : public SystemTest {
 protected:
  void SetUp() override {
    use_cluster(conf);
    env["MOLRUN_SITE"] = "slurm";
  }

  std::string output_of(const Strings& argv) { return std::string(trim(capture(command(argv)).out)); }

  // What is pending or running.
  std::string queue() { return output_of({"squeue", "--noheader"}); }

  // A step that writes a checkpoint when it is stopped, and ends at once if it finds one; then a job with a
  // GPU.
  Process start_long_run(const Strings& options = {}) {
    recipe(R"(gpus: 1
steps:
  - {name: long, gpus: 0, run: [sh, -c, '[ -e checkpoint ] && exit; trap "trap : TERM; sleep 0.3; echo saved > checkpoint; exit" TERM; touch started; until [ -e go ]; do sleep 0.1; done']}
  - {name: next, run: ["true"]})");
    Process process = start(run_args(options));
    EXPECT_TRUE(wait_for_file(process, "out/started"));
    return process;
  }

  void expect_ending(Status status, const std::string& reason) {
    EXPECT_TRUE(eventually([&] { return queue().empty(); }));
    const Record record = SystemTest::status();
    EXPECT_EQ(to_text(record.status) + " " + record.reason.value_or(""), to_text(status) + " " + reason)
        << read("background.log");
    EXPECT_EQ(decode_file<Record>(path() / "out/run.json").value().reason, reason);
  }

  std::string conf;
};

}  // namespace molrun
