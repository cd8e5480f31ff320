#include "workloads/gromacs/tuner.hpp"

#include <cmath>
#include <random>

#include "helpers/testing.hpp"

namespace molrun {
namespace {

constexpr int searches = 2000;
constexpr double budget = 300;

// A machine with 3% of noise, that drifts, and on which one trial in ten is disturbed and up to 30% slower.
Tuning tune_noisily(const std::vector<double>& speeds, unsigned seed) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal;
  std::uniform_real_distribution<double> uniform;
  double drift = 0;
  double spent = 0;
  const auto tuning = tune(speeds.size(), budget, [&](std::size_t candidate) {
    drift += 0.005 * normal(random);
    const double disturbance = uniform(random) < 0.1 ? 1 - 0.3 * uniform(random) : 1;
    spent += 9;
    return TrialResult{speeds.at(candidate) * std::exp(drift + 0.03 * normal(random)) * disturbance, 9};
  });
  EXPECT_LE(spent, budget);
  return tuning.value();
}

TEST(Tuner, CallsNoiseAGainInUnderOneSearchOfTwenty) {
  for (const std::size_t candidates : {2U, 6U, 40U}) {
    int claims = 0;
    for (unsigned seed = 0; seed < searches; ++seed) {
      claims += static_cast<int>(tune_noisily(std::vector(candidates, 100.0), seed).winner != 0);
    }
    RecordProperty("claims of " + std::to_string(candidates), claims);
    EXPECT_LT(claims, searches / 20) << candidates;
  }
}

TEST(Tuner, FindsARealGainAndKnowsHowUncertainItIs) {
  const std::vector<double> speeds{100, 104, 60, 0, 95, 125, 80, 110, 100, 50};
  int found = 0;
  int covered = 0;
  for (unsigned seed = 0; seed < searches; ++seed) {
    const Tuning tuning = tune_noisily(speeds, seed);
    const double truth = speeds[tuning.challenger] / 100;
    found += static_cast<int>(tuning.winner == 5);
    covered += static_cast<int>(tuning.gain && tuning.gain->low <= truth && truth <= tuning.gain->high);
    EXPECT_EQ(tuning.speeds[2].size() + tuning.speeds[3].size(), 2U)
        << "a slow one and one that fails are tried once";
  }
  RecordProperty("found", found);
  EXPECT_GT(found, searches * 0.8);
  EXPECT_GT(covered, searches * 0.94);
}

TEST(Tuner, StopsAtTheFirstTrialThatIsMissingAndSurvivesFailures) {
  int asked = 0;
  EXPECT_FALSE(tune(5, budget, [&](std::size_t) {
    return ++asked < 4 ? std::optional(TrialResult{1, 9}) : std::nullopt;
  }));
  EXPECT_EQ(asked, 4);
  EXPECT_EQ(tune_noisily({0, 0, 7}, 1).winner, 2);
  EXPECT_EQ(tune_noisily({7, 0, 0}, 1).winner, 0);
  EXPECT_EQ(tune_noisily({7, 0, 0, 0, 0}, 1).speeds[1].size(), 1U);
  EXPECT_FALSE(tune_noisily({0, -5, -1}, 1).winner);
}

}  // namespace
}  // namespace molrun
