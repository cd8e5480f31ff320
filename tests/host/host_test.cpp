#include "helpers/testing.hpp"
#include "host/cpu_meter.hpp"
#include "host/machine.hpp"
#include "host/processes.hpp"
#include "support/process.hpp"
#include "support/value.hpp"

namespace molrun {
namespace {

TEST(Cgroup, TheTightestAncestorSetsTheQuota) {
  Scratch root;
  root.write("job/cpu.max", "350000 100000\n");
  root.write("job/step/cpu.max", "max 100000\n");
  EXPECT_EQ(cgroup_cpu_quota("0::/job/step\n", root.path()), 3);
  EXPECT_EQ(cgroup_cpu_quota("0::/other\n", root.path()), std::nullopt);
}

TEST(Cgroup, ReadsVersionOneEvenWhereAContainerHidesThePath) {
  Scratch root;
  root.write("cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
  root.write("cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(cgroup_cpu_quota("3:cpuset:/\n2:cpu,cpuacct:/docker/1f\n", root.path()), 1);
  root.write("cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(cgroup_cpu_quota("2:cpu,cpuacct:/\n", root.path()), std::nullopt);
}

TEST(Cgroup, FreeMemoryIsTheLimitLessWhatCannotBeDropped) {
  Scratch root;
  root.write("job/memory.max", "1000\n");
  root.write("job/memory.stat", "anon 300\nfile 600\n");
  root.write("job/step/memory.max", "max\n");
  root.write("memory/job/memory.limit_in_bytes", "500\n");
  root.write("memory/job/memory.stat", "rss 0\ntotal_rss 100\n");
  EXPECT_EQ(cgroup_free_bytes("0::/job/step\n", root.path()), 700);
  EXPECT_EQ(cgroup_free_bytes("4:memory:/job\n", root.path()), 400);
}

TEST(Processes, HaveTheirOwnersName) {
  EXPECT_EQ(process_owner(own_process().pid) + "\n", capture({{"id", "--user", "--name"}}).out);
  EXPECT_EQ(process_owner(-1), "");
}

TEST(Liveness, APidAloneIsNotEnough) {
  ProcessId process = own_process();
  EXPECT_EQ(liveness(process), Liveness::alive);
  process.start_ticks -= 1;
  EXPECT_EQ(liveness(process), Liveness::gone);

  process = own_process();
  process.boot_id = "an earlier boot";
  EXPECT_EQ(liveness(process), Liveness::gone);
  process.host += "-other";
  EXPECT_EQ(liveness(process), Liveness::on_another_host);
}

TEST(CpuMeter, ReadsOnlyItsCpusAndCountsStolenTimeAsBusy) {
  const CpuTicks ticks = ticks_of({1, 10}, R"(cpu  900 0 0 900 0 0 0 0 0 0
cpu0 500 0 0 500 0 0 0 0 0 0
cpu1 10 1 2 100 5 0 3 4 7 0
cpu10 20 0 0 105 0 0 0 0 0 0
)");
  EXPECT_EQ(ticks.all, 250);
  EXPECT_EQ(ticks.busy, 37);
}

TEST(CpuMeter, GivesTheLoadThatIsNeitherTheStepsNorOnSpareCpus) {
  const auto load = [](int cpus, int used, const std::vector<CpuTicks>& samples) {
    CpuMeter meter(std::vector<int>(static_cast<std::size_t>(cpus)), used);
    for (const CpuTicks& sample : samples) meter.add(sample);
    const auto other = meter.other_load();
    return other ? to_text(other->cpus) + (other->is_disturbing ? " disturbs" : "") : "unknown";
  };
  EXPECT_EQ(load(2, 2, {{0, 0, 0}, {200, 200, 200}}), "0");
  EXPECT_EQ(load(2, 2, {{0, 0, 0}, {200, 200, 150}}), "0.5 disturbs");
  EXPECT_EQ(load(8, 2, {{0, 0, 0}, {800, 800, 200}}), "0");
  EXPECT_EQ(load(8, 2, {{0, 0, 0}, {800, 800, 100}}), "1 disturbs");
  EXPECT_EQ(load(2, 2, {{0, 0, 0}, {200, 200, 196}}), "0.04");
  EXPECT_EQ(load(128, 128, {{0, 0, 0}, {12800, 12800, 12750}}), "0.5 disturbs");
  EXPECT_EQ(load(2, 2, {{0, 0, 0}, {200, 200, 200}, {400, 400, 5}}), "0") << "its processes have ended";
  EXPECT_EQ(load(2, 2, {{0, 0, 0}, {20, 20, 10}}), "unknown");
}

}  // namespace
}  // namespace molrun
