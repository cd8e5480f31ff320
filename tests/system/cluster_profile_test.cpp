// What molrun makes of what a real Slurm reports: of an exclusive job, and of the cluster.
#include "support/json.hpp"
#include "system/cluster_fixture.hpp"

namespace molrun {
namespace {

class ExclusiveJobs : public OnCluster {
 protected:
  // With two ranks, srun starts the step. Each prints the GPUs that srun has handed over, and the run's.
  ExclusiveJobs() {
    recipe(R"(gpus: 1
steps: [{name: a, ranks: "{{run.cpus}}", run: [sh, -c, 'echo $SLURM_GPUS_ON_NODE {{run.gpus}} $ROCR_VISIBLE_DEVICES {{run.cpus}}']}])");
  }

  std::string first_line() {
    const std::string log = read("out/logs/a.log");
    fs::remove_all(path() / "out");
    return split(log, '\n').front();
  }
};

TEST_F(ExclusiveJobs, GiveARunWhatItAskedFor) {
  ASSERT_TRUE(exits(0, run({"--exclusive", "--gpus", "1", "--cpus", "1"})));
  EXPECT_EQ(status().request.cpus, 1);
  EXPECT_EQ(first_line(), "8 1 0 1");

  const std::string script =
      molrun({"plan", "r.yaml", "--runtime", "host", "--out", "out", "--exclusive", "--script"}).out;
  EXPECT_THAT(script, HasSubstr("--cpus-per-task=32\n"));
  write("job.sh", replace_all(replace_all(script, "--gres=gpu:1", "--gres=gpu:3"), "task=32", "task=2"));
  ASSERT_TRUE(exits(0, capture(command({"sbatch", "--wait", "job.sh"}))));
  EXPECT_EQ(first_line(), "8 3 0,1,2 2");
}

TEST_F(ExclusiveJobs, InTheUsersOwnAllocationAllIsWhatItHolds) {
  const auto in_allocation = [&](const Strings& options) {
    Strings salloc{"salloc",     "--exclusive",       "--gres=gpu:2",
                   "--ntasks=1", "--cpus-per-task=2", launcher.back()};
    append(salloc, run_args(options));
    EXPECT_TRUE(exits(0, capture(command(salloc))));
    return first_line();
  };
  EXPECT_EQ(in_allocation({}), "8 2 0,1 2");
  EXPECT_EQ(in_allocation({"--gpus", "all"}), "8 8 0,1,2,3,4,5,6,7 2");
}

TEST_F(ExclusiveJobs, EachNodeGetsOnlyTheRunsGpusOutOfATotal) {
  recipe("steps: [{name: a, nodes: all, run: [printenv, ROCR_VISIBLE_DEVICES]}]");
  enter_allocation({"--nodes=2", "--exclusive", "--gpus=mi355x:16"});
  ASSERT_TRUE(exits(0, run({"--gpus", "2"})));
  EXPECT_EQ(read("out/logs/a.log"), "0,1\n0,1\n");

  fs::remove_all(path() / "out");
  recipe("steps: [{name: a, ranks: 2, run: [printenv, ROCR_VISIBLE_DEVICES]}]");
  ASSERT_TRUE(exits(0, run({"--gpus", "1"})));
  EXPECT_EQ(read("out/logs/a.log"), "0\n0\n");
}

class ClusterProfile : public OnCluster {
 protected:
  void control(const Strings& args) {
    Strings argv{"scontrol"};
    append(argv, args);
    ASSERT_TRUE(exits(0, capture(command(argv))));
  }
};

TEST_F(ClusterProfile, ASiteIsRecognisedByItsPartitionsEvenIfRenamed) {
  env["MOLRUN_SITE"] = "";
  const Strings plan{"plan", "pytorch-check", "--script"};
  EXPECT_THAT(molrun(plan).err, HasSubstr("the partitions of aac-mi325x and aac-mi355x and zenith"));
  EXPECT_THAT(molrun({"plan", "pytorch-check", "--script", "--partition", "mi355x"}).out,
              HasSubstr("zenith.yaml"));
  for (const char* name : {"256C8G1H_MI325X_Ubuntu22", "256C8G1H_MI355X_Ubuntu22", "mi355x"}) {
    control({"delete", std::string("PartitionName=") + name});
  }
  control({"create", "PartitionName=256C8G1H_MI355X_Ubuntu24", "Nodes=n1,n2"});
  EXPECT_THAT(molrun(plan).out,
              AllOf(HasSubstr("--partition=256C8G1H_MI355X_Ubuntu24\n"), HasSubstr("aac-mi355x.yaml")));

  output_of({"cluster-control", "stop", "controller"});
  const Output away = molrun({"plan", "pytorch-check", "--json"});
  EXPECT_TRUE(exits(0, away));
  EXPECT_THAT(away.err, HasSubstr("does not answer, so the site is taken to be local"));
}

TEST_F(ClusterProfile, PlanAndDoctorFindTheSameDifferences) {
  env["MOLRUN_SITE"] =
      write("lab.yaml",
            "format: 1\nname: lab\nruntime: host\nscheduler: slurm\nslurm: {partition: 'batch,gone'}\n"
            "cluster: {gpus_per_node: 16, cpus_per_node: 256, features: [spx, fast]}");
  const Output doctor = molrun({"doctor"});
  EXPECT_TRUE(exits(3, doctor));
  for (const std::string& text : {doctor.out, molrun({"plan", "pytorch-check"}).out}) {
    EXPECT_THAT(text,
                AllOf(HasSubstr("no partition 'gone'"), HasSubstr("16 GPUs on a node, but Slurm reports 8"),
                      HasSubstr("nodes with fast")));
  }
  EXPECT_TRUE(exits(3, molrun({"run", "pytorch-check"})));
}

TEST_F(ClusterProfile, AJobAsksForTimeAndMemoryWhereTheDefaultsWouldEndIt) {
  control({"update", "PartitionName=batch", "DefaultTime=1", "MaxTime=120", "DefMemPerCPU=1"});
  recipe("steps: [{name: a, run: ['true']}]");
  ASSERT_TRUE(exits(0, run()));
  EXPECT_THAT(output_of({"scontrol", "show", "job", status().jobs.at(0).id}),
              AllOf(HasSubstr("TimeLimit=02:00:00"), HasSubstr("MinMemoryCPU=56M")));
  EXPECT_THAT(
      molrun({"plan", "r.yaml", "--runtime", "host", "--script", "--time", "5m", "--memory", "1G"}).out,
      AllOf(HasSubstr("--time=00:05:00"), HasSubstr("--mem=1G"), Not(HasSubstr("--mem-per-cpu"))));
}

}  // namespace
}  // namespace molrun
