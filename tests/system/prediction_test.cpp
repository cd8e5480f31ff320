// The recipes fold, msa and fold-md, with real searches in a real container. Only the networks are stand-ins.
// `./dev engines` runs the real ones.
#include "helpers/server.hpp"
#include "support/json.hpp"
#include "system/browser_fixture.hpp"

namespace molrun {
namespace {

const std::string gb1 = "MTYKLILNGKTLKGETTTEAVDAATAEKVFKQYANDNGVDGEWTYDDATKTFTVTE";
const std::string hp36 = "MLSDEDFKAVFGMTRSAFANLPLWKQQNLKKEKGLF";

class PredictionPlan : public SystemTest {
 protected:
  Json plan(Strings args) {
    args.insert(args.begin(), "plan");
    args.emplace_back("--json");
    const Output output = molrun(args);
    EXPECT_TRUE(exits(0, output));
    return Json::parse(output.out);
  }

  const std::string dimer = write("dimer.fasta", gb1 + ":" + hp36);
  const std::string mixed = write("mixed.fasta", gb1 + ":dna|GATTACA|2:ccd|SAH");
};

TEST_F(PredictionPlan, EachSiteHasAnImageThatFits) {
  for (const auto& [site, for_fold, for_alphafold] : {std::tuple("aac-mi325x", "colabfold", "colabfold"),
                                                      {"aac-mi355x", "colabfold", "colabfold"},
                                                      {"zenith", "colabfold", "colabfold"},
                                                      {"brcf-amdgpu", "colabfold", "alphafold"},
                                                      {"brcf-hopefog", "alphafold", "alphafold"},
                                                      {"brcf-livestrong", "alphafold", "alphafold"}}) {
    for (const auto& [recipe, image] : {std::pair("fold", for_fold), {"alphafold", for_alphafold}}) {
      const Json json = plan({recipe, dimer, "--site", site, "--runtime", "apptainer"});
      EXPECT_EQ(json["image"]["name"], image) << recipe << " at " << site;
      EXPECT_EQ(json["steps"].back()["name"], "scores");
      EXPECT_THAT(json["problems"].dump() + json["warnings"].dump(),
                  Not(testing::AnyOf(HasSubstr("no variant"), HasSubstr("unconfirmed"))));
    }
  }
  EXPECT_THAT(plan({"alphafold", dimer, "--site", "aac-mi355x"})["notes"][0],
              HasSubstr("ColabFold runs the same models"));
  for (const char* site : {"aac-mi325x", "aac-mi355x", "zenith"}) {
    const Json json = plan({"fold", mixed, "--site", site, "--runtime", "apptainer"});
    EXPECT_THAT(json["notes"][0], HasSubstr("folds only plain proteins, and mixed has DNA in chain B"));
    EXPECT_THAT(json["problems"].dump(), Not(HasSubstr("no variant")));
    EXPECT_EQ(json["targets"][0]["chains"][1]["copies"], 2);
    EXPECT_EQ(json["targets"][0]["chains"][2]["ccd"], "SAH");
  }
}

TEST_F(PredictionPlan, TheEngineFollowsTheWeightsAndIsRefusedWhatItCannotFold) {
  const auto engine_for = [&](const Strings& args) { return plan(args)["params"]["engine"]; };
  write("of3/of3-mine.pt", "x");
  EXPECT_EQ(engine_for({"fold", dimer, "--gpus", "0"}), "colabfold");
  EXPECT_EQ(engine_for({"fold", dimer, "--gpus", "0", "--weights", "of3"}), "openfold3");
  const std::string cyclic =
      write("cyclic.yaml", "sequences: [protein: {id: A, sequence: MKTS, cyclic: true}]");
  EXPECT_EQ(engine_for({"fold", cyclic, "--gpus", "0", "--weights", "of3"}), "boltz");
  for (const auto& [args, complaint] :
       {std::pair(Strings{"plan", "alphafold", mixed}, "--engine boltz or openfold3 or alphafold3"),
        {{"plan", "fold", mixed, "--sweep", "engine=boltz,colabfold"}, "ColabFold folds only plain"},
        {{"plan", "fold", cyclic, "--engine", "openfold3"}, "cannot be told of 'cyclic'"}}) {
    const Output output = molrun(args);
    EXPECT_TRUE(exits(2, output));
    EXPECT_THAT(output.err, HasSubstr(complaint));
  }
}

TEST_F(PredictionPlan, FoldMdGetsTheImageForALigandBeforeItsModelExists) {
  const auto plan_of = [&](const std::string& option, const std::string& value) {
    return molrun({"plan", "fold-md", dimer, "--gpus", "0", "--runtime", "podman", option, value}).out;
  };
  EXPECT_THAT(plan_of("--ligand", "ATP"), HasSubstr("preparation"));
  EXPECT_THAT(plan_of("--length", "1"), Not(HasSubstr("preparation")));
}

TEST_F(PredictionPlan, NoStepHasTheNetworkUnlessAServerIsNamed) {
  EXPECT_THAT(molrun({"plan", "fold", dimer, "--gpus", "0"}).out, Not(HasSubstr("the network")));
  EXPECT_THAT(molrun({"plan", "fold", dimer, "--gpus", "0", "--runtime", "podman", "--msa-server",
                      "http://127.0.0.1:1"})
                  .out,
              AllOf(testing::ContainsRegex("the network +in step search"),
                    HasSubstr("the sequences are sent to http://127.0.0.1:1")));
}

TEST_F(PredictionPlan, WeightsWithTermsAreDownloadedOnlyWithConsent) {
  const TestServer server(*this);
  write("af3.bin.zst", "x");
  const std::string real = read_file(source_folder() / "datasets/alphafold3-weights.yaml");
  write(
      "home/datasets/alphafold3-weights.yaml",
      Pattern("url: .*", Pattern::Use::match).replace_in(real, "url: " + server.url("sound", "af3.bin.zst")));
  Strings args{"prepare", "fold",      dimer,  "--engine", "alphafold3", "--msa",
               "none",    "--runtime", "host", "--gpus",   "0",          "--yes"};
  EXPECT_THAT(molrun(args).err, AllOf(HasSubstr("WEIGHTS_TERMS_OF_USE"), HasSubstr("--accept-terms")));
  EXPECT_EQ(server.requests(), "");
  args.emplace_back("--accept-terms");
  ASSERT_TRUE(exits(0, molrun(args)));
  EXPECT_THAT(matching_paths(path() / "home/datasets/alphafold3-weights-*/af3.bin.zst"), testing::SizeIs(1));
}

class Prediction : public InPodman {
 protected:
  void SetUp() override {
    InPodman::SetUp();
    if (cannot_go_on()) return;
    env["MOLRUN_PATH"] = source_folder() / "tests/alphafold";
    write("home/config.yaml",
          "format: 1\nruntime: podman\nimages: {msa: stand-in, colabfold: stand-in, boltz: stand-in, "
          "openfold3: stand-in, alphafold: stand-in}\n");
    ASSERT_TRUE(exits(0, molrun({"exec", "stand-in", "--", "python3", "/app/alphafold/make_databases.py",
                                 "db", "new", gb1, hp36})));
    fs::create_directory(path() / "weights");
    fs::copy(path() / "db/params", path() / "weights/params");
    for (const char* file : {"boltz2_conf.ckpt", "mols/ALA.pkl", "of3-ob-1.pt"}) {
      write("weights" / fs::path(file), "x");
    }
    write("dimer.fasta", gb1 + ":" + hp36);
  }

  Output fold(const std::string& out, const Strings& more) {
    Strings args{"run", "fold", "--out", out, "--databases", "db", "--weights", "weights"};
    append(args, more);
    return molrun(args);
  }

  std::string searched_in(const std::string& out) {
    return split(trim(read(out + "/logs/search.log")), '\n').back();
  }
};

TEST_F(Prediction, FourEnginesShareOneSearchByHmmerAndHhSuite) {
  const Output search = molrun({"run", "msa", "dimer.fasta", "--databases", "db", "--out", "msa"});
  ASSERT_TRUE(exits(0, search));
  EXPECT_EQ(searched_in("msa"), "searched 8, and took 0 from the cache");
  use_gpus(1);
  const Output output = fold("out", {"dimer.fasta", "--sweep", "engine=alphafold,colabfold,boltz,openfold3"});
  ASSERT_TRUE(exits(0, output));
  EXPECT_THAT(output.err, AllOf(HasSubstr("What will be folded"), HasSubstr("36 residues, " + hp36)));
  for (const std::string point : {"out/points/0", "out/points/1", "out/points/2", "out/points/3"}) {
    EXPECT_EQ(searched_in(point), "searched 0, and took 8 from the cache");
    const Record record = status(point);
    EXPECT_TRUE(is_present(path() / point / record.named_outputs.at("model")));
    EXPECT_TRUE(record.metrics.contains("ipsae") && record.metrics.contains("neff"));
    for (const StepRecord& step : record.steps) EXPECT_EQ(step.gpus.size(), step.name == "predict" ? 1U : 0U);
  }
  EXPECT_THAT(read("out/points/2/logs/predict.log"), HasSubstr("6 paired"))
      << "the queries, and five species";

  ASSERT_TRUE(exits(
      0, fold("given", {"dimer.fasta", "--engine", "boltz", "--msa", "msa:alignments", "--mutate", "K4A"})));
  EXPECT_EQ(searched_in("given"), "searched 0, and took 0 from the cache");
  EXPECT_THAT(read("given/logs/predict.log"), HasSubstr("6 paired"));
}

TEST_F(Prediction, TwoEnginesShareOneSearchByMmseqs) {
  fs::copy(source_folder() / "tests/fold/make_mmseqs_databases.py", path());
  ASSERT_TRUE(
      exits(0, molrun({"exec", "stand-in", "--", "python3", "make_mmseqs_databases.py", "mm", gb1, hp36})));
  const auto with = [&](const std::string& engine) {
    return fold(engine, {"dimer.fasta", "--engine", engine, "--databases", "mm", "--gpus", "0"});
  };
  ASSERT_TRUE(exits(0, with("colabfold")));
  EXPECT_EQ(searched_in("colabfold"), "searched 4, and took 0 from the cache");
  ASSERT_TRUE(exits(0, with("boltz")));
  EXPECT_EQ(searched_in("boltz"), "searched 0, and took 4 from the cache");
  EXPECT_THAT(read("boltz/logs/predict.log"), HasSubstr("25 paired"));
}

TEST_F(Prediction, DnaLigandsAndAnOwnAlignmentReachTheModel) {
  write("own.a3m", ">q\n" + hp36 + "\n>hit\nA" + hp36.substr(1) + "\n");
  write("mixed.fasta", ">P|protein|own.a3m\n" + hp36 + "\n>D|dna\nGATTACA\n");
  ASSERT_TRUE(exits(0, fold("out", {"mixed.fasta", "--ligand", "SAH", "--ligand", "smiles:CCO", "--range",
                                    "P:2-30", "--gpus", "0"})));
  EXPECT_EQ(status().params.at("engine"), Value("boltz"));
  EXPECT_EQ(status().params.at("target"), Value("mixed_P:2-30"));
  EXPECT_THAT(read("out/best.cif"), AllOf(HasSubstr(" DG "), HasSubstr(" SAH "), HasSubstr(" LIG1 ")));
  EXPECT_THAT(read("out/msas/P/unpaired.a3m"), HasSubstr("\n" + hp36.substr(1, 29) + "\n"));
  fs::remove(path() / "own.a3m");
  EXPECT_TRUE(exits(0, molrun({"resume", "out"})));
  EXPECT_THAT(molrun({"reproduce", "out"}).out, HasSubstr("The results are equal"));
}

TEST_F(Prediction, AScreenLoadsTheModelOnceABatchAndResumesOnlyWhatFailed) {
  use_gpus(1);
  write("baits.fasta", ">=gb1\n" + gb1 + "\n>hp36\n" + hp36 + "\n");
  write("preys.fasta", ">half\n" + gb1.substr(0, 30) + "\n>rest\n" + gb1.substr(25) + "\n");
  const Output output = fold("out", {"baits.fasta", "--pairs", "preys.fasta", "--engine", "boltz",
                                     "--db-preset", "reduced_dbs", "--env", "FAIL_ON=LWKQQ"});
  EXPECT_TRUE(exits(1, output));
  EXPECT_THAT(output.out, HasSubstr("2 of 4 targets predicted"));
  EXPECT_THAT(output.err, HasSubstr("did not finish hp36+half, hp36+rest"));
  EXPECT_EQ(searched_in("out/points/0"), "searched 16, and took 0 from the cache");
  EXPECT_EQ(split(replace_all(read("out/points/0/logs/predict.log"), "model loaded", "\1"), '\1').size(), 2U);
  for (const fs::path& file : matching_paths(path() / "out/points/0/msas/*/*")) {
    EXPECT_TRUE(fs::is_symlink(file)) << file;
  }

  EXPECT_THAT(molrun({"report", "out"}).out,
              AllOf(HasSubstr("predicted with Boltz-2"), HasSubstr("2 of the predictions succeeded")));

  const fs::path finished = path() / "out/points/0/predictions/gb1-half";
  const std::string before = last_change(finished);
  write("out/points/0/mended", "");
  ASSERT_TRUE(exits(0, molrun({"resume", "out"})));
  EXPECT_EQ(last_change(finished), before);
  EXPECT_THAT(read("out/ranking.csv"),
              AllOf(HasSubstr("target,ipsae,iptm,mean_plddt"), HasSubstr("\n'=gb1+half,"),
                    HasSubstr("points/0/predictions/hp36-rest\n")));

  EXPECT_THAT(
      molrun({"report", "out"}).out,
      AllOf(HasSubstr("Best hit."), testing::ContainsRegex("jackhmmer of HMMER [0-9.]+ \\(Eddy, 2011\\) in "),
            HasSubstr("predicted with Boltz-2"), HasSubstr("for 4 targets")));
  EXPECT_THAT(molrun({"report", "out", "out"}).out, testing::ContainsRegex("hp36.rest ipsae .* equal"));
  NEED_BROWSER();
  const Json page = look_at(*this, "out/report.html", R"js(fire($(".heat-map"), "pointermove", 0.99, 0.99);
    return { links: $$(".screen a").map((link) => decodeURIComponent(link.pathname)), corner: $(".readout").textContent };)js");
  EXPECT_THAT(page["corner"], testing::StartsWith("hp36+rest: "));
  ASSERT_EQ(page["links"].size(), 4U);
  for (const std::string file : page["links"]) EXPECT_THAT(read(file), HasSubstr("Can I trust this model?"));
}

TEST_F(Prediction, AnImageThatCannotBePulledGivesWayToTheNextThatFits) {
  use_gpus(1);
  write("home/containers/two/Containerfile", "ARG BASE\nFROM ${BASE}\n");
  write("home/containers/two/image.yaml",
        "format: 1\nname: two\nvariants:\n  gone: {reference: 'localhost:1/gone:1', targets: [gfx908]}\n"
        "  other: {reference: 'localhost:1/other:1', targets: [gfx90a]}\n"
        "  built: {containerfile: Containerfile, base: stand-in, unconfirmed: [gfx908]}\n");
  const Output output = fold("out", {"dimer.fasta", "--engine", "boltz", "--msa", "none", "--image", "two"});
  ASSERT_TRUE(exits(0, output));
  EXPECT_THAT(output.err, HasSubstr("image two@built takes the place of two@gone: cannot pull"));
  EXPECT_EQ(status().image.variant, "built");
}

TEST_F(Prediction, NodeCheckPassesTheKnownStructureAndFailsAnother) {
  ASSERT_TRUE(exits(0, fold("first", {source_folder() / "recipes/node-check/top7.fasta", "--engine", "boltz",
                                      "--msa", "none", "--gpus", "0"})));
  write("lab.yaml",
        "format: 1\nname: lab\nruntime: podman\ndatasets: {top7: " + (path() / "known").string() + "}");
  const auto check_against = [&](const std::string& structure) {
    write("known/1qys.cif.gz", structure);
    remove_tree(path() / "out");
    return molrun({"run", "node-check", "--site", "./lab.yaml", "--gpus", "0", "--no-pytorch", "--no-gromacs",
                   "--fold", "boltz", "--weights", "weights", "--out", "out"});
  };
  ASSERT_TRUE(exits(0, check_against(read("first/best.cif"))));
  EXPECT_GT(number_in(status().metrics, "fold_tm_score"), 0.99);
  const Output stretched = check_against(Pattern(R"( (\d\d)\.(\d)(\d\d) )", Pattern::Use::match)
                                             .replace_in(read("first/best.cif"), R"( \1\2.\3 )"));
  EXPECT_TRUE(exits(1, stretched));
  EXPECT_THAT(stretched.err, HasSubstr("prediction: Top7 has a TM-score of"));
}

// The stand-in writes the crystal structure of HIV's protease with its inhibitor.
TEST_F(Prediction, FoldMdRunsOnACluster) {
  NEED_SAMPLES();
  fs::copy(sample("structures/1HPX.pdb.gz"), path() / "weights");
  // The cluster has no network.
  ASSERT_TRUE(exits(0, molrun({"exec", "preparation", "--", "true"})));
  use_cluster();
  if (cannot_go_on()) return;
  ASSERT_TRUE(exits(
      0, molrun({"run",      "fold-md",   sample("faults/rcsb-copies.fasta"),
                 "--ligand", "KNI",       "--databases",
                 "db",       "--weights", "weights",
                 "--length", "0.001",     "--equilibration",
                 "0.2",      "--site",    "slurm",
                 "--gpus",   "0",         "--out",
                 "out",      "--env",     "STAND_IN_MODEL=" + (path() / "weights/1HPX.pdb.gz").string()})));
  EXPECT_THAT(keys_of(status().named_outputs),
              testing::IsSupersetOf({"model", "trajectory", "solute_trajectory"}));
  EXPECT_EQ(text_in(status("out/md").metrics, "ligands"), "1");
  EXPECT_EQ(text_in(status("out/md").metrics, "residues"), "198");
}

}  // namespace
}  // namespace molrun
