// molrun analyze fold, on what each program has really written.
#include "support/json.hpp"
#include "system/fixture.hpp"

namespace molrun {
namespace {

class Fold : public SystemTest {
 protected:
  void SetUp() override { NEED_SAMPLES(); }

  static fs::path prediction(const std::string& name) { return sample("alphafold") / name; }

  Json models(const fs::path& input, const Strings& more = {}) {
    Strings args{"analyze", "fold", input, "--json"};
    append(args, more);
    const Output output = molrun(args);
    EXPECT_TRUE(exits(0, output));
    return Json::parse(output.out).at("models");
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
  EXPECT_THAT(refusal({model, "--pae", write("a.json", "{}")}), HasSubstr("no PAE is in it"));
  const std::string pickle = read_file(prediction("af2_ptm_galaxy/result_model_1_ptm_pred_0.pkl"));
  for (const std::size_t size : {0U, 1U, 200U, 2'000'000U}) {
    EXPECT_THAT(refusal({model, "--pae", write("a.pkl", pickle.substr(0, size))}), HasSubstr("pickle"));
  }
}

}  // namespace
}  // namespace molrun
