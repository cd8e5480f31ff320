#include "execution/reproduction.hpp"
#include "helpers/testing.hpp"
#include "run_report/scaling.hpp"

namespace molrun {
namespace {

TEST(Scaling, GivesEfficiencyCostAndASizeAndShowsWhatFailed) {
  Record sweep{.rate = Rate{"ns_per_day", "ns"}, .request = {.sweep = {{"gpus"}}}};
  for (const auto& [gpus, speed] : {std::pair("1", 20.0), {"2", 36.0}, {"4", 48.0}, {"8", 0.0}}) {
    sweep.points.push_back({.values = {{"gpus", gpus}},
                            .status = speed > 0 ? Status::succeeded : Status::failed,
                            .metrics = {{"ns_per_day", speed}}});
  }
  const Scaling scaling = scaling_of(sweep).value();
  EXPECT_THAT(scaling.table.rows[1], ElementsAre("2", "succeeded", "36", "90", "1.333", ""));
  EXPECT_THAT(scaling.table.rows[3], ElementsAre("8", "failed", "", "", "", ""));
  EXPECT_THAT(scaling.advice, HasSubstr("gpus=2 is recommended"));
  EXPECT_THAT(scaling.plot.series.at(1).y, ElementsAre(20, 40, 80));
  EXPECT_THAT(scaling.advice, Not(HasSubstr("other work")));
  sweep.points[0].metrics["cpus_shared"] = true;
  EXPECT_THAT(scaling_of(sweep).value().advice, HasSubstr("other work shared the CPUs or GPUs of gpus=1,"));
}

TEST(Agreement, OtherLoadIsACircumstanceAndNoResult) {
  const Record quiet{.metrics = {{"atoms", 3}, {"other_load_cpus", 0.01}, {"cpus_shared", false}}};
  const Record busy{.metrics = {{"atoms", 3}, {"other_load_cpus", 0.5}, {"cpus_shared", true}}};
  const Agreement agreement = compare(original_of(quiet), original_of(busy));
  EXPECT_EQ(agreement.verdict, "The results are equal.");
  EXPECT_THAT(agreement.differences.rows, ElementsAre(ElementsAre("other load on the CPUs", "", "yes")));
}

TEST(Agreement, IsJudgedByTheMeasuredSpreadAndNotGuessedWithoutOne) {
  const auto repeats = [](double median) {
    return OriginalRun{.metrics = {{"speed", median}, {"speed_min", median - 1}, {"speed_max", median + 1}}};
  };
  EXPECT_EQ(compare(repeats(100), repeats(103.9)).agrees, true);
  EXPECT_EQ(compare(repeats(100), repeats(104.1)).agrees, false);
  const OriginalRun once{.metrics = {{"speed", 101.0}}, .setting = {{"processor", "other"}}};
  EXPECT_EQ(compare(repeats(100), once).agrees, true);
  EXPECT_THAT(compare(repeats(100), once).differences.rows,
              ElementsAre(ElementsAre("processor", "", "other")));
  EXPECT_EQ(compare(once, {.metrics = {{"speed", 101.1}}}).agrees, std::nullopt);
  EXPECT_EQ(compare(once, once).agrees, true);
  EXPECT_EQ(compare({}, {}).agrees, std::nullopt);
}

}  // namespace
}  // namespace molrun
