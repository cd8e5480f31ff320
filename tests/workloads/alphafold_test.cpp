#include "helpers/machines.hpp"
#include "helpers/testing.hpp"
#include "plan/sweep.hpp"
#include "runs/checks.hpp"
#include "support/process.hpp"
#include "workloads/fold/reading.hpp"
#include "workloads/workloads.hpp"

namespace molrun {
namespace {

using namespace std::string_literals;

TEST(Reading, PutsOverlappingAtomsBeforeAnyConfidence) {
  Work work;
  add_reading({{"mean_plddt", 88.0}, {"clashes", 4000.0}}, std::nullopt, "m.cif", work);
  EXPECT_THAT(work.headline, testing::StartsWith("clashes 4000, pLDDT 88"));
}

class AlphaFoldPlan : public testing::Test, public Scratch {
 protected:
  // Every file that a release could want, with nothing in it to speak of.
  void add_databases(const std::string& name, const std::string& multimer, bool is_old) {
    const fs::path folder = "site" / fs::path(name);
    for (const char* file : {"uniref90/uniref90.fasta", "uniprot/uniprot.fasta", "pdb_seqres/pdb_seqres.txt",
                             "pdb_mmcif/obsolete.dat", "pdb_mmcif/mmcif_files/a.cif",
                             is_old ? "mgnify/mgy_clusters_2018_12.fa" : "mgnify/mgy_clusters_2022_05.fa"}) {
      write(folder / file, "x");
    }
    for (const std::string prefix :
         {"bfd/bfd_metaclust_clu_complete_id30_c90_final_seq.sorted_opt", "pdb70/pdb70",
          is_old ? "uniclust30/uniclust30_2018_08/uniclust30_2018_08" : "uniref30/UniRef30_2021_03"}) {
      for (const char* kind : {"_a3m", "_hhm", "_cs219"}) {
        for (const char* part : {".ffdata", ".ffindex"}) {
          write((folder / prefix).concat(kind).concat(part), "x");
        }
      }
    }
    for (const std::string& suffix : {"_ptm"s, multimer}) {
      for (const char model : "12345"s) {
        write(folder / ("params/params_model_"s + model + suffix + ".npz"), "x");
      }
    }
  }

  void SetUp() override {
    add_gpu(path() / "root", 0);
    write("root/sys/class/kfd/kfd/topology/nodes/0/mem_banks/0/properties",
          "heap_type 1\nsize_in_bytes 34359738368\n");
    add_devices(path() / "root", 1);
    add_databases("data.1", "_multimer", true);
    add_databases("data.2", "_multimer_v2", true);
    add_databases("data.10", "_multimer_v3", false);
    request.site.datasets["alphafold"] = path() / "site";
  }

  Task task_for(const std::string& fasta) {
    Request own = request;
    own.recipe = source_folder() / "recipes/alphafold.yaml";
    world.workloads.at("alphafold").read_operands({write("in.fasta", fasta)}, own);
    return survey(own, load_recipe(own.recipe), path() / "out", world);
  }

  Plan plan_for(const std::string& fasta, const std::string& release) {
    Task task = task_for(fasta);
    task.facts.results["release"] = {{"alphafold_release", release}, {"alphafold_script", "run.py"}};
    return make_plan(task);
  }

  std::string command_for(const std::string& fasta, const std::string& release) {
    const Plan plan = plan_for(fasta, release);
    EXPECT_EQ(plan.problems.size(), 0U);
    return replace_all(join(find_named(plan.steps, "predict")->command.argv, " "),
                       (path() / "site/").string(), "");
  }

  Request request{.runtime = "host", .gpus = 0};
  const World world{{{"MOLRUN_HOME", path()}, {"MOLRUN_SYSROOT", path() / "root"}},
                    Catalog({source_folder()}),
                    built_in_workloads()};
};

TEST_F(AlphaFoldPlan, EachReleaseGetsItsFlagsAndTheNewestDatabasesThatSuitIt) {
  EXPECT_THAT(command_for("MKT:WW", "2.3.2"),
              AllOf(HasSubstr("--models_to_relax=best --use_gpu_relax=false --data_dir=data.10 "),
                    HasSubstr("per_model=5"),
                    HasSubstr("--uniref30_database_path=data.10/uniref30/UniRef30_2021_03 "),
                    Not(HasSubstr("pdb70"))));
  EXPECT_THAT(command_for("MKT:WW", "2.3.0"), AllOf(HasSubstr("--run_relax=true"), HasSubstr("--uniref30_")));
  EXPECT_THAT(command_for("MKT:WW", "2.2"),
              AllOf(HasSubstr("--uniclust30_database_path=data.2/uniclust30/"), HasSubstr("2018_12.fa")));
  EXPECT_THAT(command_for("MKT:WW", "2.1.2"),
              AllOf(HasSubstr("--data_dir=data.1 "), Not(HasSubstr("per_model"))));
  EXPECT_THAT(command_for("MKT", "2.1.0"),
              AllOf(HasSubstr("monomer_ptm"), HasSubstr("--uniclust30_database_path=data.10/uniref30/"),
                    Not(HasSubstr("relax")), Not(HasSubstr("uniprot"))));
  EXPECT_THAT(command_for("MKXT", "2.2"), HasSubstr("--run_relax=false"));
  request.site.datasets["alphafold-default"] = path() / "site/data.2";
  EXPECT_THAT(command_for("MKT", "2.3.2"), HasSubstr("--data_dir=data.2 "));
}

// MOLRUN_TEST_ALPHAFOLD_SOURCE is a clone of its repository.
TEST_F(AlphaFoldPlan, TheFlagsAreThoseInEachReleasesSource) {
  const std::string clone = variable(own_environment(), "MOLRUN_TEST_ALPHAFOLD_SOURCE");
  if (clone.empty()) GTEST_SKIP() << "needs MOLRUN_TEST_ALPHAFOLD_SOURCE";
  // The probe looks for these, and runs none.
  for (const std::string& program : words("jackhmmer hhblits hhsearch hmmsearch hmmbuild kalign")) {
    fs::permissions(write("bin/" + program, ""), fs::perms::owner_all);
  }
  const std::string with_programs =
      "PATH=" + join({variable(own_environment(), "PATH"), path() / "bin"}, ":");
  for (const std::string& tag :
       words("v2.1.0 v2.1.1 v2.1.2 v2.2.0 v2.2.1 v2.2.2 v2.2.3 v2.2.4 v2.3.0 v2.3.1 v2.3.2 HEAD")) {
    const std::string source = capture({{"git", "-C", clone, "show", tag + ":run_alphafold.py"}}).out;
    const Output probe = capture(
        {{"env", with_programs, "python3", "-B", source_folder() / "recipes/python/fold/alphafold_probe.py",
          "--script=" + write("run_alphafold.py", source).string()}});
    const auto release = Pattern("release: (.+)").find_in(probe.out);
    ASSERT_TRUE(release) << tag << probe.err;
    for (const char* fasta : {"MKT", "MKT:WW"}) {
      const std::string command = command_for(fasta, *release);
      for (const std::string& word : words(command)) {
        const auto flag = Pattern(R"(^--(\w+)=)").find_in(word);
        EXPECT_TRUE(!flag ||
                    Pattern(R"(DEFINE_\w+\(\s*')" + *flag + "'", Pattern::Use::match).matches(source))
            << tag << word;
      }
      const std::string required = Pattern(R"(mark_flags_as_required\(\[([^\]]+))").find_in(source).value();
      for (const std::string& name : words(replace_all(replace_all(required, "'", ""), ",", ""))) {
        if (is_one_of(name, {"fasta_paths", "output_dir"})) continue;  // predict.py adds them
        EXPECT_THAT(command, HasSubstr(" --" + name + "=")) << tag;
      }
    }
  }
}

TEST_F(AlphaFoldPlan, ALengthThatIsUnlikelyToFitTheGpuGetsAWarning) {
  request.gpus = 1;
  EXPECT_THAT(task_for(std::string(1500, 'W')).workload.warnings, IsEmpty());
  EXPECT_THAT(task_for(std::string(2500, 'W')).workload.warnings,
              ElementsAre(HasSubstr("may not fit the GPU's")));
}

TEST_F(AlphaFoldPlan, WhatTheDatabasesLackIsNamed) {
  request.params["databases"] = "data.2";
  EXPECT_THAT(plan_for("MKT:WW", "2.3.2").problems.at(0).message,
              HasSubstr("data.2/params/params_model_1_multimer_v3.npz is missing"));
  fs::remove(path() / "site/data.2/pdb70/pdb70_cs219.ffindex");
  EXPECT_THAT(plan_for("MKT", "2.2").problems.at(0).message, HasSubstr("pdb70_cs219.ffindex is missing"));
  request.params["databases"] = "data.3";
  EXPECT_THAT(complaint_of([&] { task_for("MKT"); }), HasSubstr("there is no folder 'data.3'"));
}

TEST_F(AlphaFoldPlan, ABatchIsCheckedForEachKindOfTargetAndKeepsToTheVersionsThatItFound) {
  request.params = {{"each", "true"}, {"predictions", "2"}};
  const Task task = task_for(">a\nMKT\n>b\nWW:YY\n");
  EXPECT_THAT(task.workload.notes, Contains("the batch has 2 targets, which take 15 predictions"));
  add_databases("data.11", "_multimer_v3", false);
  EXPECT_THAT(make_plan(survey(task.asked, task.recipe, path() / "out", world)).notes,
              Contains(HasSubstr("data.10")));
  request.params["databases"] = "data.11";
  fs::remove(path() / "site/data.11/uniprot/uniprot.fasta");
  EXPECT_THAT(check_runs(task_for(">a\nMKT\n>b\nWW:YY\n"), world, {}).problems.back().what(),
              HasSubstr("uniprot.fasta is missing"));
}

TEST_F(AlphaFoldPlan, AScreenMakesEachPairOnceWithOnePredictionAModel) {
  request.params["pairs"] = write("b.fasta", ">b\nWW\n>a\nMKT\n>c\nYY\n");
  const Task task = task_for(">a\nMKT\n>b\nWW\n");
  EXPECT_THAT(task.asked.sweep.at(0).values, ElementsAre("a+b", "a+a", "a+c", "b+b", "b+c"));
  EXPECT_THAT(sequences_of(at_point(task.asked, task.recipe, 4).targets.at(0)), ElementsAre("WW", "YY"));
  EXPECT_THAT(task.workload.notes, Contains("the batch has 5 targets, which take 25 predictions"));
}

TEST_F(AlphaFoldPlan, AListOfPairsMayGiveCopies) {
  const std::string proteins = ">sp|P1|HBA\nMKT\n>HBB\nWW\n";
  request.params["pair_list"] = write("p.csv",
                                      "\xEF\xBB\xBF"
                                      "first;second;copies;copies\r\nP1;\"HBB\";2;\r\n\r\nHBB;HBB\r\n");
  const Axis batch = task_for(proteins).asked.sweep.at(0);
  EXPECT_THAT(batch.values, ElementsAre("P1x2+HBB", "HBB+HBB"));
  EXPECT_THAT(sequences_of(batch.targets.at(0).at(0)), ElementsAre("MKT", "MKT", "WW"));
  EXPECT_THAT(sequences_of(batch.targets.at(1).at(0)), ElementsAre("WW", "WW"));
  write("p.csv", "P1;HBB\nHBB,HBB\nP1\tP1\n");
  EXPECT_THAT(task_for(proteins).asked.sweep.at(0).values, ElementsAre("P1+HBB", "HBB+HBB", "P1+P1"));
  write("p.csv", "P1,HBB\nP1,HBC\n");
  EXPECT_THAT(complaint_of([&] { task_for(proteins); }), HasSubstr("p.csv:2: no sequence is called 'HBC'"));
}

TEST_F(AlphaFoldPlan, AListOfPairsIsReadAsSpreadsheetsSaveIt) {
  const std::string proteins = ">a,1\nMKT\n>b;\"2\"\nWW\n>c\nYY\n";
  const std::string table =
      "Screen of c, in March##\n\n\"first\tname\"#second#copies\n\"a,1\"#\"b;\"\"2\"\"\"#2.00\n##\nc#c#\n";
  for (const char* separator : {",", ";", "\t"}) {
    request.params["pair_list"] = write("p.csv", replace_all(table, "#", separator));
    const Axis batch = task_for(proteins).asked.sweep.at(0);
    EXPECT_THAT(batch.values, ElementsAre("a,1x2+b;\"2\"", "c+c")) << separator;
  }
  for (const auto& [text, complaint] :
       {std::pair("first,second\nx,y\nc,c\n", "p.csv:2: no sequence is called"),
        {"c\nc,c\nc,c\n", "p.csv:1: a line has two names"}}) {
    write("p.csv", text);
    EXPECT_THAT(complaint_of([&] { task_for(proteins); }), HasSubstr(complaint));
  }
}

TEST_F(AlphaFoldPlan, RelaxationUsesTheGpuOnlyIfTheImageCan) {
  request.gpus = 1;
  for (const auto& [platform, flag] :
       {std::pair("CUDA", "--use_gpu_relax=false"), {"HIP", "--use_gpu_relax=true"}}) {
    Task task = task_for("MKT");
    task.facts.results["release"] = {
        {"alphafold_release", "2.3.2"}, {"alphafold_script", "run.py"}, {"relaxation_platform", platform}};
    const Plan plan = make_plan(task);
    EXPECT_THAT(find_named(plan.steps, "predict")->command.argv, Contains(flag));
  }
}

TEST_F(AlphaFoldPlan, WhatCannotWorkIsRefused) {
  request.args = {"--benchmark", "--nouse_precomputed_msas"};
  EXPECT_THAT(complaint_of([&] { plan_for("MKT", "2.2"); }),
              HasSubstr("molrun sets AlphaFold's --nouse_precomputed_msas itself"));
  request.args.clear();
  EXPECT_THAT(complaint_of([&] { plan_for("MKXT", "2.1.0"); }), HasSubstr("always relaxes"));
  request.params = {{"model_preset", "monomer"}};
  EXPECT_THAT(complaint_of([&] { plan_for("MKT:WW", "2.2"); }), HasSubstr("takes one chain"));
  request.params = {{"max_template_date", "2021-02-30"}};
  EXPECT_THAT(complaint_of([&] { plan_for("MKT", "2.2"); }), HasSubstr("write it as 2021-09-30"));
}

}  // namespace
}  // namespace molrun
