// molrun analyze fold, on what each program has really written.
#include "support/json.hpp"
#include "system/fixture.hpp"

namespace molrun {
namespace {

class Fold : public SystemTest {
 protected:
  void SetUp() override { NEED_SAMPLES(); }

  static fs::path prediction(const std::string& name) { return sample("alphafold") / name; }

  Json models(const fs::path& input, const Strings& more = {}) { return scores(input, more).at("models"); }

  Json metrics(const fs::path& input, Strings more = {}) {
    append(more, {"--out", "out"});
    scores(input, more);
    return Json::parse(read("out/summary.json")).at("metrics");
  }

  static fs::path dimer_file(const std::string& kind) {
    return matching_paths(prediction("colabfold_afanalysis") / ("*_" + kind + "_rank_001*")).at(0);
  }

  Json scores(const fs::path& input, const Strings& more = {}) {
    Strings args{"analyze", "fold", input, "--json"};
    append(args, more);
    const Output output = molrun(args);
    EXPECT_TRUE(exits(0, output));
    return Json::parse(output.out);
  }

  std::string refusal(const Strings& more) {
    Strings args{"analyze", "fold"};
    append(args, more);
    const Output output = molrun(args);
    EXPECT_TRUE(exits(2, output));
    return output.err;
  }

  void python(const std::string& code) {
    ASSERT_TRUE(exits(0, capture(command({"/usr/bin/python3", "-c", code}))));
  }

  static void expect_scores(const Json& pair, const Strings& chains, double ipsae, double pdockq,
                            double pdockq2, double lis) {
    EXPECT_EQ(pair["chains"], Json(chains));
    EXPECT_NEAR(pair["ipsae"], ipsae, 1e-6);
    EXPECT_NEAR(pair["pdockq"], pdockq, 5e-5);
    EXPECT_NEAR(pair["pdockq2"], pdockq2, 5e-5);
    EXPECT_NEAR(pair["lis"], lis, 5e-5);
  }
};

TEST_F(Fold, ColabFoldsDimerHasThePublishedScores) {
  const Json all = models(prediction("colabfold_afanalysis"), {"--out", "out"});
  ASSERT_EQ(all.size(), 5U);
  EXPECT_THAT(all[0]["file"], HasSubstr("_relaxed_rank_001_"));
  EXPECT_EQ(all[0]["ptm"], 0.63);
  EXPECT_EQ(all[0]["iptm"], 0.6);
  expect_scores(all[0]["interfaces"][0], {"A", "B"}, 0.309192, 0.1443, 0.1843, 0.4633);
  EXPECT_EQ(all[0]["rmsds"][1], all[1]["rmsds"][0]);
  EXPECT_THAT(read("out/interfaces.csv"), HasSubstr("\n1,A,B,0.3092,0.1443,0.1843,0.4633,51\n"));
  EXPECT_THAT(read("out/pae-5.svg"), HasSubstr("data:image/png"));
  EXPECT_LT(models(prediction("colabfold_afanalysis"), {"--pae-cutoff", "1"})[0]["interfaces"][0]["ipsae"],
            0.01);
}

TEST_F(Fold, TheServersTokensAreMappedToResidues) {
  const Json pairs = models(prediction("af3_server_ipsae"))[0]["interfaces"];
  ASSERT_EQ(pairs.size(), 2U) << "ligands and ions are no chains";
  expect_scores(pairs[0], {"A", "B"}, 0.448952, 0.5235, 0.7120, 0.6487);
  expect_scores(pairs[1], {"B", "A"}, 0.866498, 0.5235, 0.6278, 0.6643);
}

TEST_F(Fold, AlphaFold3sBestSampleCountsOnce) {
  fs::copy(prediction("af3_local_afanalysis"), path() / "job", fs::copy_options::recursive);
  const Json all = models("job");
  ASSERT_EQ(all.size(), 3U);
  EXPECT_EQ(all[0]["iptm"], 0.88);
  EXPECT_EQ(all[1]["name"], "seed-1_sample-0");
  EXPECT_NEAR(all[1]["ranking_score"], 0.653519, 1e-6);

  make_folders(path() / "job/seed-9_sample-9");
  for (const std::string end : {"model.cif", "confidences.json", "summary_confidences.json"}) {
    fs::copy(path() / ("job/7adt_a_u_no_peptide_msa_can_" + end),
             path() / ("job/seed-9_sample-9/j_seed-9_sample-9_" + end));
  }
  EXPECT_EQ(models("job").size(), 3U);
  EXPECT_EQ(models("job")[0]["name"], "seed-9_sample-9");
}

TEST_F(Fold, AlphaFold2sPaeComesFromItsPickle) {
  const Json all = models(prediction("af2_ptm_galaxy"));
  EXPECT_EQ(all[0]["name"], "model_3_ptm_pred_0");
  EXPECT_NEAR(all[0]["mean_plddt"], 85.93, 0.005);
  EXPECT_TRUE(all[0]["ptm"].is_null()) << "its pickle is not among the samples";
  EXPECT_NEAR(all[3]["ptm"], 0.240918, 1e-6);
  EXPECT_NEAR(all[3]["mean_pae"], 11.9, 0.05);
  EXPECT_EQ(models(prediction("af2_ptm_galaxy/result_model_1_ptm_pred_0.pkl"))[0]["mean_pae"],
            all[3]["mean_pae"]);
  EXPECT_TRUE(models(prediction("af2_monomer_galaxy"))[0]["mean_pae"].is_null());
}

TEST_F(Fold, MultimersAreReadThoughTheirResidueNumbersRepeat) {
  const Json best = models(prediction("af2_hetero_alphapulldown"))[0];
  EXPECT_EQ(best["name"], "model_2_multimer_v3_pred_0");
  EXPECT_EQ(best["residues"], 88);
  EXPECT_NEAR(best["iptm"], 0.063086, 1e-6);
  EXPECT_EQ(models(prediction("af2_multimer_alphapulldown")).size(), 5U);
}

TEST_F(Fold, TheRankingIsReadGzippedTooAndMissedAloud) {
  fs::copy(prediction("af2_hetero_alphapulldown"), path() / "gz");
  ASSERT_TRUE(exits(0, capture(command({"gzip", "--recursive", "gz"}))));
  EXPECT_EQ(models("gz")[0]["name"], "model_2_multimer_v3_pred_0");
  fs::remove(path() / "gz/ranking_debug.json.gz");
  EXPECT_THAT(molrun({"analyze", "fold", "gz"}).out, HasSubstr("own ranking is missing"));
}

TEST_F(Fold, TheJobsOfAColabFoldBatchAreKeptApart) {
  fs::copy(prediction("colabfold_afanalysis"), path() / "all");
  fs::copy(prediction("af2_ptm_galaxy/ranked_0.pdb"),
           path() / "all/other_unrelaxed_rank_001_alphafold2_ptm_model_1_seed_000.pdb");
  EXPECT_EQ(models("all").back()["job"], "other");
  EXPECT_EQ(models("all/beta_amyloid_dimer_d2fa3_0").size(), 5U);
}

TEST_F(Fold, AModelOfTheDatabaseIsTheSameInBothFormats) {
  const Json cif = models(prediction("afdb_structuremap/Q7Z6M3.cif"))[0];
  EXPECT_EQ(cif["mean_plddt"], models(prediction("afdb_structuremap/Q7Z6M3.pdb"))[0]["mean_plddt"]);
  fs::copy(prediction("afdb_structuremap/Q7Z6M3.cif"), path() / "AF-Q7Z6M3-F1-model_v2.cif");
  python("import json; json.dump([{'distance': [2.5] * " + cif["residues"].dump() +
         "**2}], open('AF-Q7Z6M3-F1-predicted_aligned_error_v2.json', 'w'))");
  EXPECT_EQ(models(".")[0]["mean_pae"], 2.5);
}

TEST_F(Fold, EveryKindOfPickleGivesWhatJsonGivesAndNoneIsRun) {
  const fs::path folder = prediction("colabfold_afanalysis");
  const Json expected = models(folder)[0];
  python(
      "import glob, gzip, json, os, pickle, numpy\n"
      "scores = json.load(open(glob.glob('" +
      folder.string() +
      "/*_scores_rank_001*')[0]))\n"
      "class Trap:\n"
      "    def __reduce__(self): return os.mkdir, ('trapped',)\n"
      "for i, (protocol, kind, order) in enumerate([(3, 'f4', 'C'), (4, 'f8', 'C'), (4, 'f4', 'F'), (5, "
      "'f4', 'C'), (5, 'f8', 'F')]):\n"
      "    result = {'trap': Trap(), 'iptm': numpy.float64(0.6), 'ptm': numpy.array(0.63, kind),\n"
      "              'predicted_aligned_error': numpy.array(scores['pae'], kind, order=order)}\n"
      "    pickle.dump(result, gzip.open(f'{i}.pkl.gz', 'wb') if i == 0 else open(f'{i}.pkl', 'wb'), "
      "protocol)\n");
  for (const char* file : {"0.pkl.gz", "1.pkl", "2.pkl", "3.pkl", "4.pkl"}) {
    const Json model = models(expected["file"].get<std::string>(), {"--pae", file})[0];
    for (const char* key : {"interfaces", "ptm", "iptm"}) EXPECT_EQ(model[key], expected[key]) << file;
  }
  EXPECT_FALSE(is_present(path() / "trapped"));
}

TEST_F(Fold, ClashesAndRmsdsAreWhatPlainArithmeticGives) {
  const Json all = models(prediction("af2_multimer_alphapulldown"));
  python(
      "import numpy as n\n"
      "def atoms(file): return [(l[12:16].strip(), l[21], int(l[22:26]), [float(l[i:i + 8]) for i in (30, "
      "38, 46)])\n"
      "                         for l in open(file) if l.startswith('ATOM')]\n"
      "a, b = atoms(" +
      all[0]["file"].dump() + "), atoms(" + all[1]["file"].dump() +
      ")\n"
      "x = n.array([t[3] for t in a])\n"
      "near = zip(*n.where(n.triu(n.linalg.norm(x[:, None] - x, axis=2) <= 2.2)))\n"
      "clashes = sum((a[i][1] != a[j][1] or a[j][2] - a[i][2] > 1) and a[i][0][0] + a[j][0][0] != 'SS' for "
      "i, j in near)\n"
      "assert clashes == " +
      all[0]["clashes"].dump() +
      " > 0, clashes\n"
      "p, q = (c - c.mean(0) for c in (n.array([t[3] for t in m if t[0] == 'CA']) for m in (a, b)))\n"
      "s = n.linalg.svd(p.T @ q)[1] * [1, 1, n.sign(n.linalg.det(p.T @ q))]\n"
      "assert abs(n.sqrt(((p**2 + q**2).sum() - 2 * s.sum()) / len(p)) - " +
      all[0]["rmsds"][1].dump() + ") < 1e-4\n");
}

TEST_F(Fold, BoltzsTreeIsReadThroughALink) {
  fs::create_directory_symlink(prediction("boltz_afanalysis"), path() / "link");
  const Json all = models("link");
  ASSERT_EQ(all.size(), 2U);
  EXPECT_EQ(all[0]["chains"], Json(Strings{"A", "B", "C", "D"}));
  EXPECT_NEAR(all[0]["ranking_score"], 0.960075, 1e-6);
  expect_scores(all[0]["interfaces"][3], {"B", "A"}, 0.950218, 0.6101, 0.9350, 0.7220);
  EXPECT_NEAR(all[0]["interfaces"][3]["iptm"], 0.968702, 1e-6);
  // Its B-factors are all 1, so alone it has only the pLDDTs of its ModelCIF table.
  fs::copy(path() / all[0]["file"].get<std::string>(), path() / "alone.cif");
  EXPECT_NEAR(models("alone.cif")[0]["mean_plddt"], all[0]["mean_plddt"], 0.01);
}

TEST_F(Fold, ChaisModelsAreRankedByTheirScores) {
  const Json all = models(prediction("chai_afanalysis"));
  ASSERT_EQ(all.size(), 3U);
  EXPECT_EQ(all[0]["name"], "pred.model_idx_0");
  EXPECT_EQ(all[1]["name"], "pred.model_idx_2");
  EXPECT_NEAR(all[0]["iptm"], 0.954016, 1e-6);
}

// The server's model stands in for theirs, under the names and the keys that their writers use.
TEST_F(Fold, TheSeedsOfOpenFold3AndProtenixAreRankedTogether) {
  const fs::path server = prediction("af3_server_ipsae/fold_aurka_0_tpx2_0");
  python("import json, numpy; pae = json.load(open('" + server.string() +
         "_full_data_0.json'))['pae']\n"
         "json.dump({'token_pair_pae': pae}, open('full.json', 'w'), indent=4)\n"
         "numpy.savez_compressed('full.npz', pae=numpy.array(pae, 'f2'))");
  const std::string cif = read_file(server.string() + "_model_0.cif");
  for (const std::string seed : {"1", "2"}) {
    const std::string openfold = replace_all("of3/q/seed_S/q_seed_S_sample_1_", "S", seed);
    write(openfold + "model.cif", replace_all(cif, "_atom_site.occupancy", "_atom_site.unused"));
    write(openfold + "confidences.npz", read("full.npz"));
    write(openfold + "confidences_aggregated.json",
          R"j({"chain_pair_iptm": {"(A, B)": 0.75}, "sample_ranking_score": 0.)j" + seed + "}");
    const std::string protenix = "protenix/q/seed_" + seed + "/predictions/q_";
    write(protenix + "sample_0.cif", cif);
    write(protenix + "full_data_sample_0.json", read("full.json"));
    write(protenix + "summary_confidence_sample_0.json",
          R"({"plddt": 90.5, "ranking_score": 0.)" + seed + "}");
  }
  for (const auto& [folder, best] :
       {std::pair("of3", "q_seed_2_sample_1"), {"protenix", "seed_2/q_sample_0"}}) {
    const Json all = scores(folder);
    ASSERT_EQ(all["jobs"].size(), 1U);
    EXPECT_EQ(all["models"].size(), 2U);
    EXPECT_EQ(all["models"][0]["name"], best);
    EXPECT_NEAR(all["models"][0]["ipsae"], 0.866498, 1e-4);
  }
  EXPECT_EQ(metrics("of3", {"--between", "B:A"})["iptm_between"], 0.75);
}

TEST_F(Fold, OpenFold3sPdbNeedsNoEnd) {
  const std::string pdb = read_file(dimer_file("unrelaxed"));
  EXPECT_EQ(models(write("q_seed_1_sample_1_model.pdb", pdb.substr(0, pdb.rfind("TER"))))[0]["residues"], 84);
}

TEST_F(Fold, TheFaultyDimersScoreAsTheirOriginal) {
  for (const std::string fault : {"without-chain-ids", "plddt-fractions", "insertion-codes"}) {
    const Json model =
        models(sample("faults/dimer-" + fault + ".pdb"), {"--pae", dimer_file("scores"), "--out", "out"})[0];
    EXPECT_EQ(model["chains"], Json(Strings{"A", "B"})) << fault;
    EXPECT_NEAR(model["mean_plddt"], 68.3, 0.05) << fault;
    EXPECT_NEAR(model["ipsae"], 0.3092, 5e-5) << fault;
  }
  EXPECT_THAT(read("out/plddt.csv"), AllOf(HasSubstr("\n1,A,10,TYR,"), HasSubstr("\n1,A,10A,GLU,")));
}

TEST_F(Fold, BetweenTakesOnlyTheInterfacesOfTwoGroups) {
  const fs::path boltz = prediction("boltz_afanalysis");
  const Json between = metrics(boltz, {"--between", "A,B:D"});
  EXPECT_NEAR(between["ipsae"], 0.9125, 5e-5);
  EXPECT_NEAR(between["iptm_between"], 0.981119, 1e-6);
  EXPECT_NEAR(metrics(boltz, {"--between", "A:E"})["iptm_between"], 0.990960, 1e-6) << "E is the ligand";
  EXPECT_EQ(metrics(dimer_file("relaxed"), {"--between", "A:B"})["iptm_between"], 0.6);
  EXPECT_NEAR(metrics(prediction("af3_server_ipsae"), {"--between", "A:B"})["iptm_between"], 0.861157, 1e-6)
      << "ipsae.py's ipTM_d0chn";
  EXPECT_THAT(refusal({boltz, "--between", "A:F"}), HasSubstr("has 5 chains"));
  EXPECT_THAT(refusal({boltz, "--between", "A,B:B"}), HasSubstr("names B twice"));
}

TEST_F(Fold, AZipIsReadAsItsFolderAndItsBestModelCopied) {
  const fs::path folder = prediction("af3_server_ipsae");
  ASSERT_TRUE(exits(0, capture(command({"/usr/bin/python3", "-m", "zipfile", "-c", "job.zip", folder}))));
  const Json zipped = metrics("job.zip", {"--best", "copies/best"});
  EXPECT_EQ(zipped["ipsae"], metrics(folder)["ipsae"]);
  EXPECT_EQ(zipped["best_file"], "job.zip/af3_server_ipsae/fold_aurka_0_tpx2_0_model_0.cif");
  EXPECT_EQ(zipped["best_copy"], "copies/best.cif");
  EXPECT_TRUE(read("copies/best.cif") == read_file(folder / "fold_aurka_0_tpx2_0_model_0.cif"));

  std::string zip = read("job.zip");
  EXPECT_THAT(refusal({write("cut.zip", zip.substr(0, zip.size() / 2))}), HasSubstr("cut short"));
  zip.replace(zip.rfind("af3_server_ipsae/fold_aurka_0_tpx2_0_model_0.cif") - 22, 4, "\xff\xff\xff\x7f");
  zip.replace(zip.find("af3_server_ipsae/fold_aurka_0_tpx2_0_model_0.cif") - 8, 4, "\xff\xff\xff\x7f");
  EXPECT_THAT(refusal({write("bomb.zip", zip)}), HasSubstr("it unpacks to over 1"));
}

TEST_F(Fold, ManyJobsGiveOneTableThoughOneIsDamaged) {
  make_folders(path() / "jobs");
  fs::copy(prediction("af2_hetero_alphapulldown"), path() / "jobs/=weak");
  fs::create_directory_symlink(prediction("colabfold_afanalysis"), path() / "jobs/dimer");
  fs::create_directory_symlink(".", path() / "jobs/loop");
  write("jobs/broken/ranked_0.pdb", "ATOM");
  const Json all = scores("jobs", {prediction("af3_local_afanalysis"), "jobs/=weak", "--out", "out"});
  EXPECT_EQ(all["models"].size(), 13U);
  EXPECT_THAT(all["warnings"].dump(), HasSubstr("jobs/broken/ranked_0.pdb: empty, or cut short"));
  EXPECT_THAT(split(read("out/jobs.csv"), '\n'),
              ElementsAre(HasSubstr("rank,job,models"), HasSubstr("1,7adt_a_u_no_peptide_msa_can,3,"),
                          HasSubstr("2,beta_amyloid_dimer_d2fa3_0,5,"), HasSubstr("3,'=weak,5,"), ""));
}

TEST_F(Fold, EachChainHasTheNeffOfItsAlignment) {
  const auto msa = [&](const fs::path& file) {
    return Json::parse(molrun({"analyze", "msa", file, "--json"}).out);
  };
  const Json chains = msa(sample("faults/complex.a3m"))["chains"];
  ASSERT_EQ(chains.size(), 2U);
  for (const char* key : {"depth", "neff"}) {
    EXPECT_EQ(chains[0][key], 41);
    EXPECT_EQ(chains[1][key], 1);
  }
  const Json dimer = scores(prediction("colabfold_afanalysis"))["jobs"][0]["alignments"][0];
  EXPECT_EQ(dimer["chains"], Json(Strings{"A", "B"}));
  EXPECT_EQ(dimer["neff"], msa(prediction("colabfold_afanalysis/beta_amyloid_dimer_d2fa3_0.a3m"))["neff"]);
  EXPECT_EQ(scores(prediction("af3_local_afanalysis"))["jobs"][0]["alignments"].size(), 2U);
  EXPECT_GT(metrics(prediction("af2_ptm_galaxy"))["lowest_neff"],
            msa(prediction("af2_ptm_galaxy/msas/small_bfd_hits.sto"))["neff"]);
}

TEST_F(Fold, AReferenceAddsScoresAndMetrics) {
  const fs::path folder = prediction("colabfold_afanalysis");
  const Json second = models(folder, {"--reference", dimer_file("relaxed")})[1];
  EXPECT_NEAR(second["interfaces"][0]["dockq"], 0.8997, 1e-4);
  EXPECT_NEAR(second["rmsd"], 1.2786, 1e-3);
  const Json best = metrics(folder, {"--reference", dimer_file("relaxed")});
  for (const char* key : {"tm_score", "lddt", "dockq"}) EXPECT_NEAR(best.at(key), 1, 1e-6) << key;
  EXPECT_THAT(refusal({folder, "--reference", sample("structures/1UBI.pdb.gz")}),
              HasSubstr("none of its chains"));
}

TEST_F(Fold, BadInputIsExplained) {
  const fs::path model = prediction("afdb_cddlab/pdbtocif/P9WIC5_v6.pdb");
  EXPECT_THAT(refusal({"."}), HasSubstr("no model is in it"));
  EXPECT_THAT(refusal({model, "--pae", prediction("afdb_cddlab/sampleafdbpae.json")}),
              HasSubstr("has 146 rows"));
  EXPECT_THAT(refusal({sample("gromacs/lysozyme/1aki.pdb")}), HasSubstr("experimental structure"));
  EXPECT_THAT(refusal({write("cut.pdb", read_head(model, std::size_t{81} * 200))}), HasSubstr("cut short"));
  EXPECT_THAT(refusal({model, "--pae", write("a.json", R"({"pae": [[1, 2], [3]]})")}),
              HasSubstr("differ in length"));
  EXPECT_THAT(refusal({model, "--pae", write("a.json", R"({"pae": [[1, 2], [3)")}),
              HasSubstr("a.json: damaged"));
  EXPECT_THAT(refusal({model, "--pae", write("a.json", "{}")}), HasSubstr("it holds no PAE matrix"));
  const std::string pickle = read_file(prediction("af2_ptm_galaxy/result_model_1_ptm_pred_0.pkl"));
  for (const std::size_t size : {0U, 1U, 200U, 2'000'000U}) {
    EXPECT_THAT(refusal({model, "--pae", write("a.pkl", pickle.substr(0, size))}), HasSubstr("pickle"));
  }
}

}  // namespace
}  // namespace molrun
