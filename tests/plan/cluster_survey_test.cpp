#include "plan/cluster_survey.hpp"

#include "catalog/catalog.hpp"
#include "helpers/testing.hpp"
#include "plan/cluster_fit.hpp"
#include "plan/sweep.hpp"

namespace molrun {
namespace {

// The profile of AAC's MI355X cluster, against lines of sinfo.
class ClusterSurvey : public testing::Test {
 protected:
  ClusterSurvey() { apply_site(request, Catalog({source_folder()}).site("aac-mi355x")); }

  // Each line has the CPUs, the GRES and the features of a node in the profile's partition.
  void report_nodes(const Strings& lines) {
    std::string text;
    for (const std::string& line : lines) text += "256C8G1H_MI355X_Ubuntu22 n " + line + " 2560000 up idle\n";
    nodes = fit_to_nodes(request, parse_sinfo(text));
  }

  int gpus_with(const std::string& constraint) {
    request.slurm.values["constraint"] = constraint;
    return gpus_on_node(request);
  }

  [[nodiscard]] Strings differences() const {
    Strings messages;
    for (const Problem& doubt : request.site.findings.warnings) messages.push_back(doubt.message);
    return messages;
  }

  Request request;
  std::vector<NodeGroup> nodes;
};

TEST_F(ClusterSurvey, APartitionedNodeHasAGpuForEachPartition) {
  report_nodes({"256 gpu:8 spx", "256 gpu:16 dpx", "256 gpu:32 qpx", "256 gpu:64 cpx"});
  EXPECT_THAT(differences(), IsEmpty());
  EXPECT_EQ(gpus_on_node(request), 8);
  EXPECT_EQ(gpus_with("dpx"), 16);
  EXPECT_EQ(gpus_with("cpx"), 64);
  request.gpus = 8;
  EXPECT_EQ(compute_node(request).usable_cpus, 32);

  request.all_gpus = true;
  request.sweep = {parse_axis("constraint=spx,cpx")};
  EXPECT_EQ(at_point(request, {}, 0).gpus, 8);
  EXPECT_EQ(at_point(request, {}, 1).gpus, 64);
}

TEST_F(ClusterSurvey, PartitionsThatSlurmCountsAreNotMultipliedAgain) {
  request.site.cluster = {};
  report_nodes({"256 gpu:64 cpx"});
  EXPECT_EQ(gpus_on_node(request), 64);
  EXPECT_EQ(gpus_with("cpx"), 64);
}

TEST_F(ClusterSurvey, SlurmWinsWhereTheProfileHasTooMuch) {
  report_nodes({"192 gpu:mi300x:4 spx,dpx"});
  EXPECT_THAT(differences(),
              ElementsAre(HasSubstr("8 GPUs on a node, but Slurm reports 4"), HasSubstr("256 CPUs"),
                          HasSubstr("qpx, cpx"), HasSubstr("MI355X, but Slurm reports MI300X")));
  EXPECT_EQ(request.site.gpu, "MI300X");
  request.gpus = 4;
  EXPECT_EQ(compute_node(request).usable_cpus, 192);
  request.slurm.values["constraint"] = "cpx";
  EXPECT_THAT(complaint_of([&] { require_possible(request); }), HasSubstr("no feature 'cpx'"));
}

TEST_F(ClusterSurvey, AnotherPartitionIsNotHeldToTheProfile) {
  request.slurm.values["partition"] = "cpu";
  fit_to_nodes(request, parse_sinfo("cpu c1 512 (null) (null) 1000 up drained\n"));
  EXPECT_EQ(request.site.cluster.cpus_per_node, 512);
  EXPECT_THAT(differences(), ElementsAre(HasSubstr("down or drained")));
}

TEST_F(ClusterSurvey, TimeAndMemoryStayWithinTheLimitsAndYieldToTheUser) {
  report_nodes({"256 gpu:8 spx,dpx,qpx,cpx"});
  const Request before = request;
  const auto fit = [&](const std::string& partition, const Environment& environment = {}) {
    request = before;
    fit_to_limits(request, nodes, parse_limits(partition, "DefMemPerCPU            = 100\n"), environment);
    return std::pair(minutes_of(request.slurm).value_or(0), request.site.cluster.megabytes_per_cpu);
  };
  using Asked = std::pair<std::int64_t, int>;
  EXPECT_EQ(fit("DefaultTime=00:10:00 MaxTime=UNLIMITED DefMemPerNode=UNLIMITED"), Asked(240, 9000));
  EXPECT_EQ(fit("DefaultTime=00:10:00 MaxTime=01:00:00 MaxMemPerCPU=4000"), Asked(60, 4000));
  EXPECT_EQ(fit("DefaultTime=NONE MaxTime=01:00:00 DefMemPerCPU=8000"), Asked(0, 0));
  EXPECT_EQ(fit("DefaultTime=1-00:00:00 JobDefaults=DefMemPerGPU=250000"), Asked(0, 0));
  EXPECT_EQ(fit("DefaultTime=00:10:00", {{"SBATCH_TIMELIMIT", "5"}, {"SBATCH_MEM_PER_NODE", "1G"}}),
            Asked(0, 0));
}

TEST(JobsGpus, AreReadInTheFormsOfEachRelease) {
  for (const char* asked :
       {"TresPerNode=gpu:2", "TresPerNode=gres:gpu:mi355x:2", "TresPerNode=gres/nic:1,gres/gpu:2",
        "TresPerJob=gres/gpu:4", "TresPerTask=cpu=4,gres/gpu=1"}) {
    const JobGpus gpus = parse_job_gpus(
        std::string("NumNodes=2 NumTasks=4\n  Nodes=n[1-2] CPU_IDs=0-255 GRES=gpu:mi355x:8(IDX:0-7)\n  ") +
        asked);
    EXPECT_EQ(gpus.requested, 2) << asked;
    EXPECT_EQ(gpus.held, 8);
  }
  EXPECT_EQ(parse_job_gpus("TresPerNode=gres:gpu").requested, 1);
  EXPECT_EQ(parse_job_gpus("TresPerTask=cpu=4").requested, std::nullopt);
}

}  // namespace
}  // namespace molrun
