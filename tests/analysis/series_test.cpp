// Errors and settling, on series whose true values are known.
#include <random>

#include "analysis/eigenvectors.hpp"
#include "analysis/series_summary.hpp"
#include "analysis/simulation/energies.hpp"
#include "helpers/testing.hpp"
#include "support/error.hpp"

namespace molrun {
namespace {

// Noise of variance one, in which each value keeps `memory` of the last, on top of a course over 0 to 1.
template <typename Course>
SeriesSummary summary_of_noise(unsigned seed, std::size_t count, double memory, const Course& course) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal;
  SeriesSummariser summariser(count);
  double noise = normal(random);
  for (std::size_t i = 0; i < count; ++i) {
    noise = memory * noise + std::sqrt(1 - memory * memory) * normal(random);
    const double time = static_cast<double>(i) / static_cast<double>(count);
    summariser.add(time, noise + course(time));
  }
  return std::move(summariser).finish();
}

TEST(SeriesSummary, TheErrorAllowsForCorrelationAndSteadyNoiseHasSettled) {
  for (const auto& [count, memory] : {std::pair(500U, 0.0), {500U, 0.8}, {20'001U, 0.95}}) {
    double errors = 0;
    int drifting = 0;
    for (unsigned seed = 0; seed < 50; ++seed) {
      const SeriesSummary summary = summary_of_noise(seed, count, memory, [](double) { return 300.0; });
      errors += summary.error.value() / 50;
      drifting += summary.drifts() ? 1 : 0;
    }
    EXPECT_NEAR(errors / std::sqrt((1 + memory) / (1 - memory) / count), 1, 0.12) << memory;
    EXPECT_LE(drifting, 2) << memory;
  }
}

TEST(SeriesSummary, AStartOnItsWayIsLeftOutAndADriftIsFlagged) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    const auto settled =
        summary_of_noise(seed, 3000, 0.5, [](double t) { return t < 0.2 ? 100 * t : 20; }).settled;
    ASSERT_TRUE(settled) << seed;
    EXPECT_NEAR(settled->start, 0.2, 0.06);
    EXPECT_NEAR(settled->mean, 20, 4 * settled->error);
    EXPECT_TRUE(summary_of_noise(seed, 3000, 0.5, [](double t) { return 2 * t; }).drifts());
    for (const double jump : {0.7, 0.92, 0.99}) {
      EXPECT_TRUE(summary_of_noise(seed, 3000, 0.5, [&](double t) { return t < jump ? 0 : 10; }).drifts())
          << jump;
    }
  }
}

TEST(SeriesSummary, AConstantHasSettledAndAFewValuesSayNothing) {
  SeriesSummariser constant(1001);
  for (int i = 0; i < 1001; ++i) constant.add(i, 0.1);
  const SeriesSummary summary = std::move(constant).finish();
  EXPECT_EQ(describe_settling(summary), "from 0 ps, at 0.1");
  EXPECT_THAT(convergence_metrics("x", summary_of_noise(1, 9, 0, [](double t) { return 100 * t; })),
              IsEmpty());
  EXPECT_EQ(format_with_error(299.8765, 0.0432), "299.877 ± 0.043");
}

TEST(Eigenpairs, AreThoseOfAMatrixThatIsMadeOfThem) {
  constexpr std::size_t size = 150;
  const auto wave = [](std::size_t k, std::size_t i) {
    return std::sqrt(2.0 / size) * std::cos(M_PI * static_cast<double>((k + 1) * (2 * i + 1)) / (2 * size));
  };
  for (const std::size_t rank : {1U, 7U, 140U}) {
    std::vector<double> matrix(size * size);
    for (std::size_t at = 0; at < matrix.size(); ++at) {
      for (std::size_t k = 0; k < rank && at / size <= at % size; ++k) {
        matrix[at] += wave(k, at / size) * wave(k, at % size) / static_cast<double>(k + 10);
      }
    }
    const std::vector<Eigenpair> pairs = largest_eigenpairs(matrix, size, 20);
    ASSERT_EQ(pairs.size(), std::min<std::size_t>(rank, 20));
    for (std::size_t k = 0; k < pairs.size(); ++k) {
      EXPECT_NEAR(pairs[k].value * static_cast<double>(k + 10), 1, 1e-6);
      EXPECT_NEAR(std::abs(pairs[k].vector[3]), std::abs(wave(k, 3)), 1e-3);
    }
  }
  EXPECT_THAT(largest_eigenpairs(std::vector<double>(9), 3, 2), IsEmpty());
}

class EnergyFiles : public testing::Test, public Scratch {
 protected:
  fs::path table(const std::string& name, const std::string& rows) {
    return write(name, "@ s0 legend \"Density\"\n" + rows);
  }
};

TEST_F(EnergyFiles, ALastLineThatIsCutShortIsNoNumber) {
  for (const char* end : {"3", "3.00  ", "3.00  10", "3.00  1024.0", "3.00  -"}) {
    const Energies energies =
        read_energies({table("e.xvg", std::string("1.00  1020.00\n2.00  1022.00\n") + end)});
    EXPECT_EQ(energies.terms.at(0).summary.mean, 1021) << end;
    EXPECT_THAT(energies.warnings, ElementsAre(HasSubstr("is cut short")));
  }
  EXPECT_EQ(read_energies({table("e.xvg", "1.00  1020.00\r\n2.00  1022.00")}).frames, 2U);
}

TEST_F(EnergyFiles, PartsAreJoinedAndTheLaterReplacesTheEarlier) {
  const fs::path first = table("a.xvg", "0 1\n1 1\n2 100\n");
  const Energies joined = read_energies({table("b.xvg", "2 1\n3 1\n"), first});
  EXPECT_EQ(joined.frames, 4U);
  EXPECT_EQ(joined.terms.at(0).summary.most, 1);
  EXPECT_THAT(joined.warnings, IsEmpty());
  EXPECT_THAT(read_energies({first, table("c.xvg", "1 1\n2 1\n")}).warnings,
              ElementsAre(HasSubstr("time goes back")));
  EXPECT_EQ(read_energies({first}, {1, 1}).frames, 1U);
  EXPECT_THAT(complaint_of([&] { read_energies({first}, {5, 6}); }), HasSubstr("from 0 to 2"));
}

TEST_F(EnergyFiles, AnEdrFileCutAnywhereGivesItsWholeFrames) {
  NEED_SAMPLES();
  const std::string bytes = read_file(sample("gromacs/traj-mdanalysis/test.edr"));
  const std::size_t frames = read_energies({write("e.edr", bytes)}).frames;
  for (std::size_t cut = 1; cut < 150; cut += 7) {
    const Energies energies = read_energies({write("e.edr", bytes.substr(0, bytes.size() - cut))});
    EXPECT_EQ(energies.frames, frames - 1);
    EXPECT_THAT(energies.warnings, ElementsAre(HasSubstr("is cut short")));
  }
}

}  // namespace
}  // namespace molrun
