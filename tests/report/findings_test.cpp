// What reports say in words, and the methods paragraph.
#include "execution/step_progress.hpp"
#include "helpers/testing.hpp"
#include "report/analyses/fold_reading.hpp"
#include "report/numbers.hpp"
#include "report/screen.hpp"
#include "run_report/methods.hpp"
#include "workloads/fold/batch_scores.hpp"

namespace molrun {
namespace {

// A chain of 100 residues, numbered from 11, with a loop of very low pLDDT from 51 to 70.
FoldJob two_domains(float pae_between) {
  FoldJob job;
  FoldModel& model = job.models.emplace_back();
  model.structure.chains = {{.name = "A", .end = 100}};
  for (int i = 0; i < 100; ++i) {
    model.structure.residues.push_back(
        {.number = std::to_string(i + 11), .plddt = i >= 40 && i < 60 ? 30.F : 95.F});
    for (int k = 0; k < 100; ++k) model.pae_picture.push_back((i < 50) == (k < 50) ? 3 : pae_between);
  }
  return job;
}

TEST(Findings, NameTheRegionsThatCanBeBelievedByTheFilesOwnNumbers) {
  const report::Finding finding = model_findings(two_domains(4)).at(0);
  EXPECT_EQ(finding.trust, Trust::good);
  EXPECT_EQ(finding.text,
            "Residues 11–49, 72–110 can be believed (78% of its 100). Ignore the shape of 52–69, which may "
            "be disordered.");
}

TEST(Findings, DoubtConfidentDomainsThatThePaeDoesNotPlace) {
  const report::Finding finding = model_findings(two_domains(28)).at(0);
  EXPECT_EQ(finding.trust, Trust::caution);
  EXPECT_THAT(finding.text, HasSubstr("How its confident parts lie to each other is uncertain"));
}

TEST(Findings, DistrustEverythingInAModelWhoseAtomsOverlap) {
  FoldJob job = two_domains(4);
  job.models[0].clashes = 500;
  EXPECT_THAT(model_findings(job),
              testing::Each(testing::Field(&report::Finding::trust, testing::Ge(Trust::caution))));
}

TEST(Findings, JudgeAnInterfaceByBothOfItsScores) {
  EXPECT_EQ(trust_in_interface(0.7, 0.4), Trust::good) << "long tails lower only the ipTM";
  EXPECT_EQ(trust_in_interface(std::nullopt, 0.85), Trust::good);
  EXPECT_EQ(trust_in_interface(0.05, 0.85), Trust::caution);
  EXPECT_EQ(trust_in_interface(0.0, 0.3), Trust::poor);
  EXPECT_EQ(trust_in_interface(std::nullopt, std::nullopt), Trust::note);
}

TEST(Findings, DoubtAHitThatMostOfItsModelsDoNotFind) {
  const auto best_hit = [](const std::vector<Trust>& models) {
    return screen_findings(
               {.entries = {{.name = "a+b", .ipsae = 0.8, .plddt = 90, .agreement = agreement_of(models)}}})
        .front();
  };
  EXPECT_EQ(best_hit({Trust::good}).trust, Trust::good);
  EXPECT_EQ(best_hit({Trust::good, Trust::poor, Trust::note}).trust, Trust::good);
  const Finding doubted = best_hit({Trust::good, Trust::poor, Trust::poor});
  EXPECT_EQ(doubted.trust, Trust::caution);
  EXPECT_THAT(doubted.text, HasSubstr("most of its models do not find it"));
}

class BatchScores : public testing::Test, public Scratch {};

TEST_F(BatchScores, HaveTheShareOfModelsThatFindTheInterface) {
  const Values scores =
      read_batch_scores(write("models.csv",
                              "job,rank,model,ipTM,best ipSAE\n"
                              "a,1,m1,0.9,0.8\na,2,m2,0.2,0.0\na,3,m3,0.2,0.1\na,4,m4,0.2,0.0\n"
                              "b,1,m1,0.9,0.8\n"),
                        path());
  EXPECT_EQ(text_in(scores, "a/agreement"), "0.25");
  EXPECT_FALSE(scores.contains("b/agreement"));
}

TEST(Report, ShowsSixDigitsOfANumberAndAllOfAText) {
  EXPECT_EQ(for_display(0.1 + 0.2), "0.3");
  EXPECT_EQ(for_display(-531283.4375), "-531283");
  EXPECT_EQ(for_display(12345678.9), "12345679");
  EXPECT_EQ(for_display(std::int64_t{123456789012}), "123456789012");
  EXPECT_EQ(for_display(std::string("0.30000000000000004")), "0.30000000000000004");
}

TEST(Methods, CiteEachWorkOnceAndLeaveOtherBracketsAlone) {
  std::vector<RunPart> runs(1);
  runs[0].record.methods = {
      "From a[@b].pdb, by X [@kabsch1983; @nose1984], Y [@abraham2015] and X [@kabsch1983]."};
  runs[0].record.steps = {{.metrics = {{"pytorch_version", std::string("2.9")}}}};
  const auto [paragraph, bibtex] = methods_of(runs);
  EXPECT_THAT(paragraph,
              testing::StartsWith("From a[@b].pdb, by X (Kabsch and Sander, 1983; Nosé, 1984), Y (Abraham et "
                                  "al., 2015) and X. The run used PyTorch 2.9 (Paszke et al., 2019)."));
  EXPECT_EQ(std::ranges::count(bibtex, '@'), 4);
}

TEST(Methods, OfASweepSayWhatDiffersAtEachPoint) {
  std::vector<RunPart> runs(4);
  for (const auto& [i, label, sentence] :
       {std::tuple(1U, "t=280", "At 280 K."), {2U, "t=350", "At 350 K."}, {3U, "t=280", "At 280 K."}}) {
    runs[i].label = label;
    runs[i].record.methods = {"In water.", sentence};
  }
  EXPECT_THAT(methods_of(runs).paragraph,
              testing::StartsWith("In water. At 280 K. That describes the run with t=280. The run with t=350 "
                                  "differed as follows. At 350 K. The work"));
}

TEST(Findings, TakeAnInterfacesIptmInItsBetterDirection) {
  FoldJob job = two_domains(4);
  FoldModel& model = job.models[0];
  model.structure.chains = {{.name = "A", .end = 50}, {.name = "B", .first = 50, .end = 100}};
  model.interfaces = {{.first = 0, .second = 1, .contacts = 9, .iptm = 0.1},
                      {.first = 1, .second = 0, .contacts = 9, .iptm = 0.95}};
  EXPECT_EQ(model_findings(job).back().trust, Trust::good);
}

TEST(Methods, HaveAReferenceForEveryKeyThatTheCodeCites) {
  const std::string references = read_file(source_folder() / "runner/run_report/references.bib");
  int keys = 0;
  for (const fs::path& file : fs::recursive_directory_iterator(source_folder() / "runner/workloads")) {
    for (const std::string& word :
         file.extension() == ".cpp" ? items_of(read_file(file), " \n\"[];") : Strings{}) {
      if (!Pattern(R"(^@[a-z]+\d*$)", Pattern::Use::match).matches(word)) continue;
      EXPECT_THAT(references, HasSubstr("{" + word.substr(1) + ",")) << file;
      ++keys;
    }
  }
  EXPECT_GT(keys, 40);
}

TEST(Progress, OfASweepCountsThePointsThatWaitAsLongAsTheOthers) {
  Record sweep{.status = Status::running};
  sweep.points = {{.status = Status::succeeded, .seconds = 100},
                  {.status = Status::running, .seconds = 70, .progress = Progress{0.7, 30}},
                  {.status = Status::queued},
                  {.status = Status::queued}};
  EXPECT_EQ(progress_of(sweep).value().text, "1 of 4 points ended, 1 running; about 3 min 50 s left");
  sweep.status = Status::cancelled;
  EXPECT_FALSE(progress_of(sweep));
}

}  // namespace
}  // namespace molrun
