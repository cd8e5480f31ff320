// The recipe alphafold, with real searches in a real container. Only the network is a stand-in.
#include <fmt/format.h>

#include <set>

#include "catalog/catalog.hpp"
#include "helpers/server.hpp"
#include "support/json.hpp"
#include "system/fixture.hpp"

namespace molrun {
namespace {

const std::string ubiquitin = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG";
const std::string protein_g = "MTYKLILNGKTLKGETTTEAVDAATAEKVFKQYANDNGVDGEWTYDDATKTFTVTE";
const std::string villin = "MLSDEDFKAVFGMTRSAFANLPLWKQQNLKKEKGLF";

class AlphaFold : public InPodman {
 protected:
  void SetUp() override {
    InPodman::SetUp();
    if (cannot_go_on()) return;
    env["MOLRUN_PATH"] = source_folder() / "tests/alphafold";
    for (const auto& [folder, layout] : {std::pair("db/data.2", "old"), {"db/data.4", "new"}}) {
      ASSERT_TRUE(exits(0, molrun({"exec", "stand-in", "--", "python3", "/app/alphafold/make_databases.py",
                                   folder, layout, ubiquitin, protein_g, villin})));
    }
    write("one.fasta", ">ubiquitin\r\n" + lower_case(ubiquitin) + "*\r\n");
    write("two.fasta", ">a\n" + ubiquitin + "\n>b\n" + protein_g + ":" + ubiquitin + "\n");
  }

  static Strings arguments(const std::string& out, const Strings& more) {
    Strings args{"run",    "alphafold",   "--image", "stand-in", "--runtime",
                 "podman", "--databases", "./db",    "--out",    out};
    append(args, more);
    return args;
  }

  Output fold(const std::string& out, const Strings& more) { return molrun(arguments(out, more)); }

  StepRecord step_of(const std::string& out, const std::string& name) {
    const Record record = status(out);
    return *find_named(record.steps, name);
  }

  std::int64_t searches_in(const std::string& out) {
    return std::get<std::int64_t>(step_of(out, "search").metrics.at("searched"));
  }
};

TEST_F(AlphaFold, AMonomerIsSearchedForOnceAndOnlyInferenceHoldsTheGpu) {
  use_gpus(1);
  const Output output = fold("out", {"one.fasta"});
  ASSERT_TRUE(exits(0, output));
  EXPECT_THAT(output.err, HasSubstr("one.fasta:1: the closing * of chain A is left out"));
  EXPECT_THAT(output.out, HasSubstr("the best model is prediction/ranked_0.pdb"));
  EXPECT_EQ(read("out/prediction.fasta"), ">A\n" + ubiquitin + "\n");
  EXPECT_THAT(read("out/msas/bfd_uniref_hits.a3m"), HasSubstr("a relative"));
  EXPECT_EQ(Json::parse(molrun({"analyze", "msa", "out/msas/mgnify_hits.sto", "--json"}).out)["depth"], 501);
  for (const StepRecord& step : status().steps) {
    EXPECT_EQ(step.gpus.size(), step.name == "predict" ? 1U : 0U) << step.name;
  }
  EXPECT_THAT(read("out/report.html"),
              AllOf(HasSubstr("Can I trust this model?"), HasSubstr("confident: the backbone"),
                    HasSubstr("alt=\"pae-1\""), HasSubstr("alt=\"coverage\"")));
  EXPECT_THAT(read("out/report.html"), HasSubstr(R"("kind":"model")"));
  EXPECT_EQ(searches_in("out"), 3);

  ASSERT_TRUE(exits(0, fold("again", {"one.fasta", "--seed", "7", "--", "--benchmark"})));
  EXPECT_EQ(searches_in("again"), 0);
  EXPECT_EQ(read("again/msas/uniref90_hits.sto"), read("out/msas/uniref90_hits.sto"));
  ASSERT_TRUE(exits(0, fold("complex", {"two.fasta"})));
  EXPECT_EQ(searches_in("complex"), 5) << "four for the new chain, and UniProt for the old";
  EXPECT_TRUE(status("complex").metrics.contains("ipsae"));
}

TEST_F(AlphaFold, AnOlderReleaseGetsTheOlderLayoutEvenThroughLinks) {
  fs::rename(path() / "db/data.2/uniclust30", path() / "elsewhere");
  fs::create_symlink(path() / "elsewhere", path() / "db/data.2/uniclust30");
  fs::rename(path() / "db/data.2/params/params_model_3_multimer_v2.npz", path() / "weights");
  fs::create_symlink("../../../weights", path() / "db/data.2/params/params_model_3_multimer_v2.npz");
  ASSERT_TRUE(exits(0, fold("out", {"two.fasta", "--gpus", "0", "--program",
                                    "/app/alphafold/run_alphafold_22.py", "--predictions", "2"})));
  EXPECT_TRUE(is_present(path() / "out/msas/B/bfd_uniclust_hits.a3m"));
  EXPECT_FALSE(is_present(path() / "out/msas/C")) << "it has the sequence of A";
  EXPECT_TRUE(is_present(path() / "out/prediction/unrelaxed_model_5_multimer_v2_pred_1.pdb"));

  write("lab/sites/lab.yaml",
        "format: 1\nname: lab\nruntime: podman\ndatasets: {alphafold: " + (path() / "db").string() + "}");
  EXPECT_THAT(molrun({"list", "datasets", "--site", "lab/sites/lab.yaml"}).out,
              HasSubstr("full_dbs for monomers, multimers of 2.2;"));
  const Output refusal = fold("other", {"two.fasta", "--gpus", "0", "--databases", "db/data.2"});
  EXPECT_TRUE(exits(3, refusal));
  EXPECT_THAT(refusal.err, HasSubstr("params_model_1_multimer_v3.npz is missing"));
  EXPECT_FALSE(is_present(path() / "other/msas"));
}

TEST_F(AlphaFold, TheCacheServesNoOtherSequenceNoHalfEntryAndNoOtherDatabase) {
  const Strings options{"one.fasta", "--gpus", "0", "--db-preset", "reduced_dbs", "--msa-cache", "cache"};
  ASSERT_TRUE(exits(0, fold("out", options)));
  std::vector<fs::path> entries = matching_paths(path() / "cache/*/msas/v1/*/*.lock");  // of the searches
  for (fs::path& entry : entries) entry.replace_extension();
  ASSERT_EQ(entries.size(), 3U);
  write_file(entries[0], replace_all(read_file(entries[0]), "MQIFV", "MQIFW"));
  write_file(entries[1], read_head(entries[1], fs::file_size(entries[1]) - 4));
  ASSERT_TRUE(exits(0, fold("damaged", options)));
  EXPECT_EQ(searches_in("damaged"), 2);
  write("db/data.4/uniref90/uniref90.fasta",
        read("db/data.4/uniref90/uniref90.fasta") + ">new\n" + ubiquitin + "\n");
  ASSERT_TRUE(exits(0, fold("updated", options)));
  EXPECT_EQ(searches_in("updated"), 1);
}

TEST_F(AlphaFold, AGpuThatJaxCannotSeeFailsTheRunAndAnXIsNotRelaxed) {
  use_gpus(1);
  const Output blind = fold("out", {"one.fasta", "--env", "BLIND=1"});
  EXPECT_TRUE(exits(1, blind));
  EXPECT_THAT(blind.err, HasSubstr("JAX does not see the GPU"));
  EXPECT_THAT(fold("flag", {"one.fasta", "--", "--num_recycle=3"}).err,
              HasSubstr("has no flag --num_recycle"));
  EXPECT_FALSE(is_present(path() / "flag/msas"));
  const Output unknown = fold("x", {write("x.fasta", "XX" + villin)});
  EXPECT_TRUE(exits(0, unknown));
  EXPECT_THAT(unknown.err, HasSubstr("x will not be relaxed"));
}

TEST_F(AlphaFold, ATemplateWithoutItsFileIsPassedOverAndDnaAmongThemIsDiagnosed) {
  std::string seqres;
  for (const char* entry : {"1ubq", "2old", "3old", "4old", "9new"}) {
    seqres += fmt::format(">{}_A mol:protein length:76  UBIQUITIN\n{}\n", entry, ubiquitin);
  }
  write("db/data.4/pdb_seqres/pdb_seqres.txt", seqres);
  write("db/data.4/pdb_mmcif/obsolete.dat",
        "OBSLTE    31-JUL-94 2OLD     2UBQ\nOBSLTE    31-JUL-24 3OLD     8NEW\nOBSLTE    31-JUL-24 4OLD     "
        "8NEW\n");
  write("db/data.4/pdb_mmcif/mmcif_files/1ubq.cif", "the first");
  write("db/data.4/pdb_mmcif/mmcif_files/2ubq.cif", "the successor");
  write("db/data.4/pdb_mmcif/mmcif_files/4old.cif", "the only one here");
  const Strings options{"two.fasta", "--gpus", "0", "--db-preset", "reduced_dbs"};
  ASSERT_TRUE(exits(0, fold("out", options)));
  EXPECT_THAT(read("out/logs/predict.log"),
              AllOf(HasSubstr("2 entries of the PDB have no mmCIF file"), HasSubstr("the first"),
                    HasSubstr("the only one here"), HasSubstr("the successor")));

  write("db/data.4/pdb_seqres/pdb_seqres.txt", seqres + ">7ooo_B mol:na length:9  DNA\nCT05ATCAT\n");
  const Output output = fold("dna", options);
  EXPECT_TRUE(exits(1, output));
  EXPECT_THAT(output.err, AllOf(HasSubstr("holds DNA records"), HasSubstr("mol:protein")));
}

TEST_F(AlphaFold, AHitAsLongAsTitinDoesNotEndTheSearch) {
  const std::string entry = ">short\n" + ubiquitin + "\n>titin\n" + ubiquitin.substr(0, 30) +
                            std::string(34'000, 'p') + ubiquitin.substr(30) + "\n" + '\0';
  write("db/data.4/uniref30/UniRef30_2021_03_a3m.ffdata", entry);
  write("db/data.4/uniref30/UniRef30_2021_03_a3m.ffindex", fmt::format("e0\t0\t{}\n", entry.size()));
  const std::string index = "db/data.4/uniref30/UniRef30_2021_03_cs219.ffindex";
  write(index, split(read(index), '\n').front() + "\n");
  ASSERT_TRUE(exits(0, fold("out", {"one.fasta", "--gpus", "0"})));
  EXPECT_THAT(read("out/logs/search.log"), HasSubstr("as long as titin"));
}

TEST_F(AlphaFold, AlignmentsDoNotGoToTheContainersTemporaryFolder) {
  fs::create_directory(path() / "full");
  EXPECT_TRUE(exits(0, fold("out", {"two.fasta", "--gpus", "0", "--db-preset", "reduced_dbs", "--bind",
                                    "full:/full:ro", "--env", "TMPDIR=/full"})));
  EXPECT_THAT(read("out/logs/predict.log"),
              HasSubstr("temporary files go to " + (path() / "out/tmp").string()));
}

TEST_F(AlphaFold, PrepareDownloadsWhatThePresetsNeedAndARunFindsIt) {
  const TestServer server(*this);
  for (const std::string edition : {"", "_v2"}) {
    for (int model = 1; model <= 5; ++model) {
      write(fmt::format("db/data.4/params/params_model_{}_multimer{}.npz", model, edition), "x");
    }
  }
  for (const std::string& name : keys_of(Catalog({source_folder()}).entries(Kind::dataset))) {
    if (!name.starts_with("alphafold-")) continue;
    const Dataset real = Catalog({source_folder()}).dataset(name);
    const fs::path served = fs::path(real.url).filename();
    const fs::path file = "db/data.4" / real.files.front();
    const std::string pack = contains(served.string(), ".tar") ? "tar caf $0 -C $2 ."
                             : served.extension() == ".gz"     ? "gzip <$1 >$0"
                             : served.extension() == ".zst"    ? "zstd <$1 >$0"
                                                               : "cp $1 $0";
    ASSERT_TRUE(exits(0, capture(command({"sh", "-c", pack, served, file, "db/data.4" / real.unpack_to}))));
    const std::string text = replace_all(read_file(real.source), real.url, server.url("sound", served));
    write("home/datasets" / real.source.filename(), text.substr(0, text.find("unpacked_gb")));
  }
  const auto with = [&](Strings args) {
    append(args, {"--image", "stand-in", "--runtime", "podman", "--gpus", "0", "--db-preset", "reduced_dbs"});
    return molrun(args);
  };
  EXPECT_THAT(with({"run", "alphafold", "two.fasta"}).err, HasSubstr("prepare"));
  EXPECT_THAT(with({"prepare", "alphafold"}).err,
              AllOf(HasSubstr("11 datasets would take"), HasSubstr("--yes")));
  EXPECT_EQ(server.requests(), "");
  ASSERT_TRUE(exits(0, with({"prepare", "alphafold", "--yes"})));
  EXPECT_THAT(matching_paths(path() / "home/datasets/alphafold-bfd-*"), IsEmpty());
  fs::remove_all(path() / "db");
  EXPECT_TRUE(exits(0, with({"run", "alphafold", "one.fasta", "two.fasta"})));
  EXPECT_THAT(with({"prepare", "alphafold"}).out, Not(HasSubstr("dataset")));

  fs::remove(matching_paths(path() / "home/datasets/alphafold-pdb70-*/*/*_hhm.ffindex").at(0));
  EXPECT_THAT(with({"run", "alphafold", "one.fasta"}).err, HasSubstr("pdb70_hhm.ffindex is missing"));
  ASSERT_TRUE(exits(0, with({"prepare", "alphafold", "--yes"})));
  EXPECT_THAT(with({"plan", "alphafold", "one.fasta"}).out, Not(HasSubstr("Problems")));
}

TEST_F(AlphaFold, AScreenSpreadsOverTheGpusSurvivesAFailureAndSearchesForEachProteinOnce) {
  use_gpus(3);
  write("baits.fasta", ">ubq\n" + ubiquitin + "\n>hp36\n" + villin + "\n");
  write("preys.fasta", ">gb1\n" + protein_g + "\n>half\n" + ubiquitin.substr(0, 40) + "\n");
  const Output output = fold("out", {"baits.fasta", "--pairs", "preys.fasta", "--gpus", "2", "--db-preset",
                                     "reduced_dbs", "--env", "FAIL_ON=LWKQQ", "--env", "TAKE_SECONDS=8"});
  EXPECT_TRUE(exits(1, output));
  EXPECT_THAT(output.err, AllOf(HasSubstr("2 of 4 points did not succeed"), HasSubstr("RESOURCE_EXHAUSTED")));
  std::int64_t searches = 0;
  for (const char* point : {"0", "1", "2", "3"}) searches += searches_in(std::string("out/points/") + point);
  EXPECT_EQ(searches, 4 * 4);
  const auto gpu_of = [&](const std::string& point) {
    return step_of("out/points/" + point, "predict").gpus.at(0).index;
  };
  EXPECT_THAT((std::set{gpu_of("0"), gpu_of("1"), gpu_of("2"), gpu_of("3")}), ElementsAre(0, 1));

  for (const char* file : {"baits.fasta", "preys.fasta"}) fs::remove(path() / file);
  for (const char* file : {"out/points/2/mended", "out/points/3/mended"}) write(file, "");
  const std::string before = status("out/points/0").ended;
  ASSERT_TRUE(exits(0, molrun({"resume", "out"})));
  EXPECT_EQ(status("out/points/0").ended, before);
  EXPECT_EQ(step_of("out/points/3", "search").attempt, 1);
  EXPECT_THAT(read("out/sweep.csv"), AllOf(HasSubstr("ipsae"), HasSubstr("3,hp36+half,succeeded")));
}

TEST_F(AlphaFold, ABatchThatIsCancelledLeavesNothingRunning) {
  use_gpus(1);
  Process process = start(arguments(
      "out", {"one.fasta", "two.fasta", "--db-preset", "reduced_dbs", "--env", "TAKE_SECONDS=300"}));
  ASSERT_TRUE(eventually(
      [&] { return process.poll() || !matching_paths(path() / "out/points/*/tmp/engine").empty(); }));
  EXPECT_TRUE(exits(0, molrun({"report", "out"})));
  EXPECT_TRUE(exits(0, molrun({"cancel", "out"})));
  EXPECT_GT(process.wait(), 128);
  for (const char* point : {"out/points/0", "out/points/1"}) {
    EXPECT_EQ(status(point).status, Status::cancelled);
    EXPECT_THAT(leftovers(point), IsEmpty());
  }
}

TEST_F(AlphaFold, TheThirdTakesFastaOrItsOwnJsonAndSearchesWithoutAGpu) {
  use_gpus(1);
  const auto fold3 = [&](const std::string& input, const std::string& out) {
    return molrun({"run", "alphafold3", input, "--image", "stand-in", "--runtime", "podman", "--program",
                   "/app/alphafold/run_alphafold3.py", "--databases", "db3", "--weights", "weights", "--out",
                   out});
  };
  write("home/config.yaml", "format: 1\nimages: {msa: stand-in}\n");
  ASSERT_TRUE(exits(0, molrun({"exec", "stand-in", "--", "python3", "/app/alphafold/make_databases.py", "db3",
                               "alphafold3", ubiquitin, protein_g})));
  const Output refusal = fold3("two.fasta", "out");
  EXPECT_TRUE(exits(3, refusal));
  EXPECT_THAT(refusal.err, HasSubstr("af3.bin.zst is missing"));

  write("weights/af3.bin.zst", "x");
  ASSERT_TRUE(exits(0, fold3("two.fasta", "out")));
  EXPECT_THAT(step_of("out", "search").gpus, IsEmpty());
  EXPECT_EQ(step_of("out", "predict").gpus.size(), 1U);
  EXPECT_THAT(status().headline, HasSubstr("ipTM 0.70"));
  EXPECT_EQ(Json::parse(read("out/input.json"))["sequences"][0]["protein"]["id"], Json({"A", "C"}));

  write("jobs/own.a3m", ">query\nMKTAY\n>hit\nMRSAF\n");
  write("jobs/j.json", R"({"name": "My job", "modelSeeds": [7], "dialect": "alphafold3", "version": 2,
    "sequences": [{"protein": {"id": "A", "sequence": "mktay", "unpairedMsaPath": "own.a3m", "pairedMsaPath": ""}}]})");
  ASSERT_TRUE(exits(0, fold3("jobs/j.json", "own")));
  EXPECT_THAT(read("own/prediction/prediction_data.json"),
              AllOf(HasSubstr("MRSAF"), HasSubstr("[7]"), HasSubstr("MKTAY")));
  EXPECT_THAT(fold3(write("jobs/k.json", replace_all(read("jobs/j.json"), "mktay", "MKJ")), "j").err,
              HasSubstr("'J' at position 3"));
  const Json plan = Json::parse(
      molrun({"plan", "alphafold3", "two.fasta", "--databases", "db3", "--json", "--", "--num_seeds=3"}).out);
  for (const Json& step : plan["steps"]) {
    EXPECT_EQ(step["argv"].back() == "--num_seeds=3", step["name"] == "predict")
        << "after an earlier step, it would find three seeds, and refuse";
  }
  EXPECT_THAT(fold3(write("bad.json", R"({"name": "x",)"), "bad").err,
              AllOf(HasSubstr("bad.json: "), HasSubstr("line 1")));
}

// MOLRUN_TEST_ALPHAFOLD has the options that lead to one, and to parameters that it can run with.
TEST_F(AlphaFold, TheRealOneRunsOnTheAlignmentsWithoutSearching) {
  const Strings options = words(variable(own_environment(), "MOLRUN_TEST_ALPHAFOLD"));
  if (options.empty()) GTEST_SKIP() << "needs MOLRUN_TEST_ALPHAFOLD";
  write("monomer.fasta", villin);
  write("multimer.fasta", villin + ":" + ubiquitin.substr(0, 35));
  for (const std::string name : {"monomer", "multimer"}) {
    Strings args{
        "run", "alphafold", name + ".fasta", "--out",         name, "--databases", "db/data.4", "--gpus",
        "0",   "--relax",   "none",          "--predictions", "1"};
    append(args, options);
    ASSERT_TRUE(exits(0, molrun(args)));
    EXPECT_TRUE(status(name).metrics.contains("ptm"));
    EXPECT_THAT(
        read(name + "/logs/predict.log"),
        AllOf(HasSubstr("Reading MSA from file"), Not(HasSubstr("jackhmmer")), Not(HasSubstr("hhblits"))));
  }
}

TEST_F(AlphaFold, OnSlurmTheSearchesAreAJobWithoutAGpu) {
  use_cluster();
  if (cannot_go_on()) return;
  ASSERT_TRUE(exits(0, fold("out", {"one.fasta", "two.fasta", "--site", "slurm"})));
  const Record record = status();
  ASSERT_EQ(record.jobs.size(), 3U);
  EXPECT_THAT(record.jobs[0].steps, Contains("search"));
  EXPECT_EQ(record.jobs[0].billed_gpus, 0);
  EXPECT_THAT(record.jobs[1].steps, ElementsAre("predict"));
  EXPECT_EQ(record.jobs[1].billed_gpus, 1);
  EXPECT_EQ(record.jobs[1].points.size(), 2U);
  EXPECT_TRUE(record.points.at(1).metrics.contains("ipsae"));
}

}  // namespace
}  // namespace molrun
