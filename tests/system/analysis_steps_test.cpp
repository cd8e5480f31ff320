// Analyses as the steps of a recipe.
#include "system/fixture.hpp"

namespace molrun {
namespace {

class AnalysisSteps : public InEachRuntime {};
IN_RUNTIMES(AnalysisSteps, "host", "podman", "pyxis");

TEST_P(AnalysisSteps, GiveTheRunTheirMetricsAndPlots) {
  recipe(R"(headline: 'Neff {{steps.depth.neff}}'
steps:
  - {name: search, run: [sh, -c, 'printf ">q\nACDEF\n>h\nACDEF\n>i\nWWWWW\n" > hits.a3m'], outputs: [hits.a3m]}
  - {name: depth, analyze: [msa, hits.a3m]}
  - {name: tell, run: [echo, '{{steps.depth.depth}} found']})");
  const Output output = run();
  ASSERT_TRUE(exits(0, output));
  EXPECT_THAT(output.out, AllOf(HasSubstr("Neff 2"), HasSubstr("Coverage")));
  EXPECT_EQ(status().metrics.at("neff"), Value(2.0));
  EXPECT_EQ(read("out/logs/tell.log"), "3 found\n");
  EXPECT_THAT(read("out/depth/coverage.csv"), HasSubstr("1,A,3,2.000"));

  fs::rename(path() / "out", path() / "moved");
  fs::remove(path() / "moved/report.html");
  ASSERT_TRUE(exits(0, molrun({"report", "moved"})));
  EXPECT_THAT(read("moved/report.html"), HasSubstr("data:image/svg+xml"));
}

using AnalysisStep = SystemTest;

TEST_F(AnalysisStep, IsRedoneOnlyWhenWhatItReadsHasChanged) {
  NEED_SAMPLES();
  recipe(R"(params: {frames: {type: file}, tpr: {type: file}, model: {type: directory}}
steps:
  - {name: motion, analyze: [trajectory, -s, '{{tpr}}', -f, '{{frames}}', --rmsd]}
  - {name: scores, needs: [], analyze: [fold, '{{model}}']})");
  const fs::path cut = write("cut.xtc", read_head(sample("gromacs/lysozyme/frames.xtc"), 500'000));
  ASSERT_TRUE(exits(0, run({"--tpr", sample("gromacs/lysozyme/md.tpr"), "--frames", cut, "--model",
                            sample("alphafold/af2_ptm_galaxy")})));
  EXPECT_EQ(status().metrics.at("frames"), Value(std::int64_t{4}));
  EXPECT_THAT(molrun({"status", "out"}).out, HasSubstr("is cut short"));
  EXPECT_EQ(status().metrics.at("best_model"), Value("model_3_ptm_pred_0"));
  write("r.yaml", replace_all(read("r.yaml"), "--rmsd", "--gyration"));
  ASSERT_TRUE(exits(0, molrun({"resume", "out"})));
  EXPECT_EQ(status().steps.at(0).attempt, 2);
  EXPECT_EQ(status().steps.at(1).attempt, 1);
  EXPECT_FALSE(is_present(path() / "out/motion/rmsd.xvg"));
  EXPECT_TRUE(status().metrics.contains("gyration_mean"));
}

TEST_F(AnalysisStep, CanBePreparedWithoutItsInput) {
  recipe(R"(params: {hits: {type: file}}
steps: [{name: a, analyze: [msa, "{{hits}}"]}])");
  EXPECT_TRUE(exits(0, molrun({"prepare", "r.yaml", "--runtime", "host"})));
}

TEST_F(AnalysisStep, AMistakeInItIsFoundBeforeAnythingRuns) {
  for (const auto& [step, complaint] :
       {std::pair("analyze: [trajectory, -s, a.tpr, -f, a.xtc, --rsmd]", "--rmsd"),
        {"analyze: [msa, a, --identity, 80]", "--identity cannot be '80'"},
        {"analyze: [msa, a, --out, b]", "leave out --out"},
        {"analyze: [mdlog, a]", "cannot be a step"},
        {"analyze: [flod, a]", "fold"},
        {"analyze: msa", "must be a list"},
        {"analyze: [msa, a, --device, hip]", "the step has no GPU"},
        {"analyze: [msa, a], run: [ls]", "has no 'run'"}}) {
    recipe(std::string("steps: [{name: a, run: ['true']}, {name: b, ") + step + "}]");
    const Output output = run();
    EXPECT_TRUE(exits(2, output));
    EXPECT_THAT(output.err, AllOf(HasSubstr("r.yaml:"), HasSubstr(complaint)));
    EXPECT_FALSE(is_present(path() / "out"));
  }
}

TEST_F(AnalysisStep, SurvivesAnUpgradeOfMolrunDuringTheRun) {
  fs::copy(build_folder() / "molrun", path());
  fs::create_symlink(build_folder() / "catalog", path() / "catalog");
  launcher.back() = path() / "molrun";
  recipe(R"(steps:
  - {name: a, run: [sh, -c, 'cp ../molrun new; mv new ../molrun; printf ">q\nACD\n" > a.a3m']}
  - {name: b, analyze: [msa, a.a3m]})");
  EXPECT_TRUE(exits(0, run()));
}

TEST_F(AnalysisStep, FailsWithItsOwnWords) {
  recipe("steps: [{name: a, analyze: [msa, none.a3m]}]");
  const Output output = run();
  EXPECT_TRUE(exits(1, output));
  EXPECT_THAT(output.err, HasSubstr("none.a3m: no such file"));

  recipe(
      "params: {f: {type: file}}\nsteps: [{name: a, analyze: [msa, '{{f}}']}, {name: b, run: [echo, "
      "'{{steps.a.nef}}']}]");
  fs::remove_all(path() / "out");
  EXPECT_THAT(run({"--f", write("a.a3m", ">q\nACD\n")}).err,
              AllOf(HasSubstr("step 'a' gave no nef"), HasSubstr("neff")));
  EXPECT_EQ(status().status, Status::failed);
}

}  // namespace
}  // namespace molrun
