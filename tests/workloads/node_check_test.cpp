// node-check's known answers, and its verdicts on figures that only faulty GPUs and nodes would give.
#include <cmath>

#include "analysis/kernels/cpu/cpu.hpp"
#include "analysis/kernels/known_answers.hpp"
#include "helpers/faulty_kernels.hpp"
#include "helpers/testing.hpp"
#include "host/slurm_nodes.hpp"
#include "runs/sweeps.hpp"
#include "workloads/node_check/salt.hpp"
#include "workloads/node_check/verdict.hpp"

namespace molrun {
namespace {

TEST(KnownAnswers, TheEnergyOfSaltIsItsLatticeSum) {
  constexpr double spacing = 0.282;
  constexpr std::array sigma{0.216, 0.483};
  constexpr std::array epsilon{1.475, 0.0535};
  double pair = -1.747564594633 * 138.935458 / spacing;
  for (const std::size_t ion : {0U, 1U}) {
    for (int site = 0; site < 9 * 9 * 9; ++site) {
      const int x = site % 9 - 4;
      const int y = site / 9 % 9 - 4;
      const int z = site / 81 - 4;
      const std::size_t other = (x + y + z) % 2 == 0 ? ion : 1 - ion;
      const auto energy = [&](double distance) {
        const double power = std::pow((sigma.at(ion) + sigma.at(other)) / 2 / distance, 6);
        return 4 * std::sqrt(epsilon.at(ion) * epsilon.at(other)) * (power * power - power);
      };
      const double distance = spacing * std::sqrt(x * x + y * y + z * z);
      if (distance > 0 && distance < 1) pair += (energy(distance) - energy(1)) / 2;
    }
  }
  EXPECT_NEAR(2048 * pair, salt_energy, 0.1);
}

TEST(KnownAnswers, EachInstructionSetGivesThem) {
  for (const auto& kernels : cpu_kernels(2)) {
    EXPECT_NO_THROW(require_known_answers(*kernels)) << kernels->name();
  }
}

TEST(KnownAnswers, AFaultInAnyKernelIsNamed) {
  for (const char* fault : FaultyKernels::faults) {
    FaultyKernels kernels(fault);
    EXPECT_THAT(complaint_of([&] { require_known_answers(kernels); }), HasSubstr(fault));
  }
}

std::vector<std::size_t> slow_among(const std::vector<double>& values) {
  std::vector<Speed> speeds;
  speeds.reserve(values.size());
  for (const double value : values) speeds.push_back({"", value});
  std::vector<std::size_t> slow;
  const auto medians = find_outliers(speeds, 0.2);
  for (std::size_t i = 0; i < medians.size(); ++i) {
    if (medians[i]) slow.push_back(i);
  }
  return slow;
}

TEST(Outliers, TheRuleHoldsForOneTwoAndEight) {
  EXPECT_THAT(slow_among({1}), IsEmpty());
  EXPECT_THAT(slow_among({100, 85}), IsEmpty());
  EXPECT_THAT(slow_among({100, 75}), ElementsAre(1));
  EXPECT_THAT(slow_among({100, 100, 100, 100, 100, 100, 100, 99}), IsEmpty());
  EXPECT_THAT(slow_among({100, 104, 96, 70, 101, 99, 92, 100}), ElementsAre(3));
  EXPECT_THAT(slow_among({100, 100, 100, 100, 100, 100, 100, 900}), IsEmpty());
  EXPECT_THAT(slow_among({50, 100, 50, 100, 50, 100, 50, 100}), ElementsAre(0, 2, 4, 6));
}

// Eight sound GPUs in two groups of four, which are linked by XGMI within a group and by PCIe between them.
class EightGpus : public testing::Test {
 protected:
  EightGpus() {
    for (int gpu = 0; gpu < 8; ++gpu) {
      const std::string name = std::to_string(gpu);
      node.gpus.push_back({.index = gpu, .physical_id = name, .xgmi_group = gpu < 4 ? "a" : "b"});
      facts.results["pytorch-" + name] = {{"tflops", 100.0 + gpu}};
      facts.results["kernels-" + name] = {};
      copy("host " + name) = copy(name + " host") = 25.0;
      for (int peer = 0; peer < 8; ++peer) {
        if (peer != gpu) copy(name + " " + std::to_string(peer)) = peer / 4 == gpu / 4 ? 90.0 : 20.0;
      }
    }
  }

  Value& copy(const std::string& route) { return facts.results["copies"][route]; }

  Strings failures() {
    const Values params{{"tolerance", 20.0}, {"pytorch", true}};
    Work work;
    judge_node(node, {.params = params, .env = {}, .facts = facts, .cpus = 8, .gpus = 8}, work);
    Strings lines;
    for (const Strings& row : work.failure ? work.sections.at(0).table.rows : std::vector<Strings>{}) {
      lines.push_back(join({row[0], row[1], row[2]}, ": "));
    }
    return lines;
  }

  CheckedNode node;
  Facts facts;
};

TEST_F(EightGpus, PassAlthoughTheirLinksDiffer) { EXPECT_THAT(failures(), IsEmpty()); }

TEST_F(EightGpus, EachSlowGpuAndLinkIsNamed) {
  facts.results["pytorch-3"]["tflops"] = 52.0;
  copy("host 5") = 12.5;
  copy("0 1") = 45.0;
  copy("6 2") = std::string("the data arrived damaged");
  EXPECT_THAT(failures(),
              testing::UnorderedElementsAre("GPU 3: TFLOP/s: 52 is 50% below the others' 104",
                                            "host to GPU 5: copies: GB/s: 12.5 is 50% below the others' 25",
                                            "GPU 0 to GPU 1: copies: GB/s: 45 is 50% below the others' 90",
                                            "GPU 6 to GPU 2: copies: the data arrived damaged"));
}

TEST_F(EightGpus, AGpuWhoseLinksAreAllSlowIsBlamedAlone) {
  for (const std::string peer : {"0", "1", "3", "4", "5", "6", "7"}) {
    copy("2 " + peer) = copy(peer + " 2") = 5.0;
  }
  EXPECT_THAT(failures(), ElementsAre(HasSubstr("GPU 2: copies: 14 of its 14 routes")));
}

TEST(NodeComparison, OneSlowNodeAmongTwentyFailsAndOtherHardwareDoesNot) {
  Record sweep{.speed_checks = node_speeds({{"tolerance", 20.0}})};
  sweep.request.sweep = {{.name = "node", .left_out = {{"n20", "drained: fan"}}}};
  for (int node = 0; node < 20; ++node) {
    sweep.points.push_back({.values = {{"node", "n" + std::to_string(node)}},
                            .status = Status::succeeded,
                            .metrics = {{"hardware", std::string(node < 17 ? "new" : "old")},
                                        {"tflops", (node < 17 ? 100.0 : 40.0) + node % 3}}});
  }
  summarise_points(sweep);
  EXPECT_EQ(sweep.status, Status::succeeded);
  EXPECT_EQ(sweep.headline, "20 of 21 nodes passed; not checked: n20");

  sweep.points[11].metrics["tflops"] = 70.0;
  summarise_points(sweep);
  EXPECT_EQ(sweep.status, Status::failed);
  EXPECT_EQ(sweep.error.value().message, "1 node failed; n11: TFLOP/s: 70 is 31% below the others' 101");
  EXPECT_THAT(sweep.sections.at(0).table.rows.back(),
              ElementsAre("n20", "", "not checked", "", "-", "drained: fan"));
}

TEST(NodeComparison, OnlyNodesThatTakeJobsAreWaitedFor) {
  for (const char* state : {"idle", "mixed", "allocated+", "idle~", "completing", "planned"}) {
    EXPECT_TRUE(takes_jobs({.state = state})) << state;
  }
  for (const char* state : {"down", "down~", "idle*", "drained", "draining", "fail", "inval", "unknown"}) {
    EXPECT_FALSE(takes_jobs({.state = state})) << state;
  }
}

}  // namespace
}  // namespace molrun
