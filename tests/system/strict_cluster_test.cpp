// As an ordinary user on a cluster with accounting and limits.
#include "system/fixture.hpp"

namespace molrun {
namespace {

class OnStrictCluster : public SystemTest {
 protected:
  void SetUp() override {
    env["CLUSTER_MAX_JOBS"] = "3";
    use_strict_cluster();
    env["MOLRUN_SITE"] = "slurm";
  }
};

TEST_F(OnStrictCluster, APartitionThatNeedsAnAccountSaysSoAndThenRunsOnANode) {
  recipe("steps: [{name: a, run: [sh, -c, 'hostname; touch /tmp/on-node']}]");
  const Output refused = run({"--partition", "mi355x"});
  EXPECT_NE(refused.exit_code, 0);
  EXPECT_THAT(refused.err, HasSubstr("--account"));

  fs::remove_all(path() / "out");
  ASSERT_TRUE(exits(0, run({"--partition", "mi355x", "--account", "LAB-ZENITH-GPU"})));
  EXPECT_THAT(read("out/logs/a.log"), testing::AnyOf("n1\n", "n2\n"));
  EXPECT_TRUE(exits(1, capture(command({"test", "-e", "/tmp/on-node"}))));
}

}  // namespace
}  // namespace molrun
