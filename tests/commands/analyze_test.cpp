// Running and saving analyses, without a command line.
#include "commands/analyze/msa.hpp"
#include "commands/analyze/trajectory.hpp"
#include "helpers/testing.hpp"
#include "support/json.hpp"

namespace molrun {
namespace {

class RunningAnAnalysis : public testing::Test, public Scratch {
 protected:
  const World world{{{"MOLRUN_HOME", path()}}, Catalog({path()}), {}};
};

TEST_F(RunningAnAnalysis, SavesWhatItReturns) {
  const Analysis analysis =
      msa_analysis(write("hits.a3m", ">query\nACDEF\n>close\nACDE-\n>far\n--WWW\n"), 0.8);
  const AnalysisOutput output = run_analysis(analysis, {path() / "new/out", DeviceChoice::cpu, 1}, world);
  EXPECT_EQ(Json::parse(output.json)["neff"], 2.0);
  EXPECT_THAT(output.report.document.sections.back().note, HasSubstr("1 CPU thread"));
  EXPECT_EQ(load_summary(path() / "new/out").metrics, output.report.metrics);
}

TEST_F(RunningAnAnalysis, ARunsFolderIsRefusedBeforeAnyInputIsRead) {
  write("run/run.json", "{}");
  EXPECT_THAT(complaint_of([&] { run_analysis(msa_analysis("absent.a3m", 0.8), {path() / "run"}, world); }),
              HasSubstr("is a run's folder"));
}

TEST_F(RunningAnAnalysis, ARangeWithADashIsRefusedInAnyMeasuresSelection) {
  EXPECT_THAT(complaint_of([] {
                trajectory_analysis({.selections = {{"rdf-ref", "resid 1-10"}}});
              }),
              AllOf(HasSubstr("--rdf-ref"), HasSubstr("1 to 10")));
}

}  // namespace
}  // namespace molrun
