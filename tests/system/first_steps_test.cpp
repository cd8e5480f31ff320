// What a newcomer types, and what molrun answers.
#include "catalog/catalog.hpp"
#include "support/json.hpp"
#include "system/fixture.hpp"

namespace molrun {
namespace {

using FirstSteps = SystemTest;

TEST_F(FirstSteps, NoBuiltInRecipeHidesAnOptionOfMolruns) {
  const std::string help = molrun({"plan", "--help"}).out;
  const Json listing = Json::parse(molrun({"list", "--json"}).out);
  for (const Json& recipe : listing["recipes"]) {
    const Recipe loaded = Catalog({source_folder()}).recipe(recipe["name"]);
    for (const Param& param : loaded.params) {
      EXPECT_THAT(help, Not(HasSubstr("  " + option_name(param) + " "))) << loaded.name;
    }
  }
  write("train.py", "");
  EXPECT_THAT(
      molrun({"plan", "pytorch", "train.py", "--site", "aac-mi355x", "--script", "--", "--epochs", "3"}).out,
      HasSubstr("#SBATCH"));
}

TEST_F(FirstSteps, ANameThatIsNearlyRightGetsTheRightOne) {
  write("1vii.pdb", "");
  EXPECT_THAT(molrun({"plan", "gromacs-md", "1vii"}).err, HasSubstr("did you mean '1vii.pdb'?"));
  EXPECT_THAT(molrun({"plan", "gromacs-md", "1vi.pdb"}).err, HasSubstr("did you mean '1vii.pdb'?"));
  EXPECT_THAT(molrun({"plan", "gromacs-bench", "benchpep"}).err, HasSubstr("did you mean 'benchPEP'?"));
  EXPECT_THAT(molrun({"plan", "gromacs-bench", "--gpus", "1,2,4"}).err, HasSubstr("--sweep gpus=1,2,4"));
}

TEST_F(FirstSteps, AnImageCanBeShownThoughARecipeHasItsName) {
  EXPECT_THAT(molrun({"show", "image", "pytorch"}).out, HasSubstr("variants:"));
  EXPECT_THAT(molrun({"show", "gromacs@cpu"}).out, HasSubstr("Image gromacs"));
  EXPECT_THAT(molrun({"show", "site", source_folder() / "sites/zenith.yaml"}).out, HasSubstr("Site zenith"));
}

TEST_F(FirstSteps, AScriptsArgumentThatItCannotReachGetsAWarning) {
  write("project/train.py", "");
  const fs::path data = write("data/table.csv", "");
  const auto plan_with = [&](const Strings& more) {
    Strings args{"plan", "pytorch", "project/train.py", "--gpus", "0"};
    append(args, more);
    return molrun(args).out;
  };
  EXPECT_THAT(plan_with({"--", "--in=data/table.csv"}), HasSubstr("do not find data/table.csv"));
  EXPECT_THAT(plan_with({"--", data}), HasSubstr("add --bind"));
  EXPECT_THAT(plan_with({"--bind", "data", "--", data, "--epochs", "3"}), Not(HasSubstr("Warnings")));
  EXPECT_THAT(plan_with({"--workdir", ".", "--", "data/table.csv"}), Not(HasSubstr("Warnings")));
}

TEST_F(FirstSteps, APlanFromElsewhereNamesTheDatabasesThatTheSiteWouldUse) {
  Strings args{"plan", "alphafold", write("a.fasta", "MLSDEDFKAVFGMTRSAFANLPLWKQQ"), "--site", "brcf-amdgpu"};
  EXPECT_THAT(molrun(args).out, HasSubstr("--data_dir=/stor/scratch/AlphaFold/data.4"));
  append(args, {"--databases", "data.2"});
  EXPECT_THAT(molrun(args).out, HasSubstr("--data_dir=/stor/scratch/AlphaFold/data.2"));
}

TEST_F(FirstSteps, EachPointOfABenchmarkOfARunInputQueuesOnce) {
  const Output plan = molrun(
      {"plan", "gromacs-bench", "benchPEP", "--site", "aac-mi355x", "--sweep", "gpus=1,2,4,8", "--json"});
  EXPECT_EQ(Json::parse(plan.out)["jobs"].size(), 4);
}

TEST_F(FirstSteps, PlanRefusesABadFileAtAnyPointOfASweep) {
  NEED_SAMPLES();
  fs::copy(sample("gromacs/lysozyme/1aki.pdb"), path() / "good.pdb");
  write("bad.pdb", "ATOM      1  CA  GLY A   1       0.000   0.000   0.000  1.00  0.00           C\n");
  const Output output = molrun({"plan", "gromacs-md", "--sweep", "structure=good.pdb,bad.pdb"});
  EXPECT_TRUE(exits(2, output));
  EXPECT_THAT(output.err, AllOf(HasSubstr("point 1"), HasSubstr("atoms are missing")));
}

}  // namespace
}  // namespace molrun
