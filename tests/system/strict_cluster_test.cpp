// As an ordinary user on a cluster with accounting and limits.
#include "system/cluster_fixture.hpp"

namespace molrun {
namespace {

class OnStrictCluster : public OnCluster {
 protected:
  void SetUp() override {
    env["CLUSTER_MAX_JOBS"] = "3";
    use_strict_cluster("MinJobAge=2");
    env["MOLRUN_SITE"] = "slurm";
  }
};

TEST_F(OnStrictCluster, ASweepLargerThanTheJobLimitRunsEachPointOnce) {
  recipe(R"(params: {n: {type: int}}
steps: [{name: a, run: [sh, -c, 'echo $0 >> count', "{{n}}"]}])");
  ASSERT_TRUE(exits(0, run({"--sweep", "n=0..6", "--cpus", "1"})));
  EXPECT_EQ(status().headline, "7 points: 7 succeeded");
  for (int point = 0; point < 7; ++point) {
    EXPECT_EQ(read("out/points/" + std::to_string(point) + "/count"), std::to_string(point) + "\n");
  }
}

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

TEST_F(OnStrictCluster, DoctorGetsNoImageOnTheLoginNode) {
  const Output output = molrun({"doctor", "--runtime", "enroot"});
  EXPECT_TRUE(exits(0, output));
  EXPECT_THAT(output.out, AllOf(HasSubstr("podman: installed; to start it"),
                                HasSubstr("enroot: not on this login node")));
  EXPECT_THAT(output.err, Not(HasSubstr("image")));
}

// Both are CANCELLED in the accounts, which are all that is left once the controller has forgotten them.
TEST_F(OnStrictCluster, SacctTellsAFailedDependencyFromAJobThatTheUserCancelled) {
  recipe("steps: [{name: a, run: ['true']}]");
  const std::string other =
      output_of({"sbatch", "--parsable", "--hold", "--output=/dev/null", "--wrap=false"});
  for (const char* out : {"orphaned", "cancelled"}) {
    ASSERT_TRUE(exits(0, molrun({"run", "r.yaml", "--runtime", "host", "--cpus", "1", "--out", out,
                                 "--detach", "--sbatch-arg=--dependency=afterok:" + other})));
  }
  output_of({"scancel", status("cancelled").jobs.at(0).id});
  output_of({"scontrol", "release", other});
  ASSERT_TRUE(eventually([&] { return output_of({"squeue", "--noheader", "--states=all"}).empty(); }));

  EXPECT_EQ(status("orphaned").status, Status::failed);
  EXPECT_EQ(status("orphaned").reason, "dependency");
  EXPECT_EQ(status("cancelled").status, Status::cancelled);
}

}  // namespace
}  // namespace molrun
