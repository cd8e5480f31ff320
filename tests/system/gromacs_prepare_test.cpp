// gromacs-prepare, with the real programs in real containers. `./dev structures` tries all sample entries.
#include "preparation/structure_file.hpp"
#include "support/json.hpp"
#include "system/fixture.hpp"

namespace molrun {
namespace {

class Prepared : public InPodman {
 protected:
  void SetUp() override {
    NEED_SAMPLES();
    InPodman::SetUp();
  }

  // Up to the first grompp, which tests the topology. The result is "chains residues charge disulfides
  // ligands".
  std::string built(const fs::path& file, const Strings& more = {}) {
    remove_tree(path() / "out");
    Strings args{
        "run", "gromacs-prepare", file.is_absolute() ? file : sample(file), "--out", "out", "--until",
        "ions"};
    // A conda environment of the image's packages, which is then used with this machine's GROMACS.
    const std::string programs = variable(own_environment(), "MOLRUN_TEST_PREPARATION");
    if (!programs.empty()) env["PATH"] = programs + "/bin:" + variable(own_environment(), "PATH");
    append(args, {"--runtime", programs.empty() ? "podman" : "host"});
    append(args, more);
    if (const Output output = molrun(args); output.exit_code != 0) return output.err;
    const Values metrics = status().metrics;
    Strings values;
    for (const std::string& name : words("chains residues net_charge disulfides ligands")) {
      values.push_back(text_in(metrics, name));
    }
    return join(values, " ");
  }
};

TEST_F(Prepared, NamedStatesCapsAndLongDisulfidesReachTheTopology) {
  EXPECT_EQ(built("faults/four-letter-names.pdb"), "1 76 2 0 0");
  EXPECT_EQ(built("faults/long-disulfide.pdb"), "1 129 8 4 0");
  EXPECT_EQ(built("faults/capped.pdb", {"--force-field", "charmm27"}), "1 12 0 0 0");
  EXPECT_THAT(read("out/system/topol.top"), HasSubstr("tips3p.itp"));
  EXPECT_EQ(built("structures/1AJJ.pdb.gz", {"--keep", "HOH"}), "1 37 -3 3 1");
  EXPECT_THAT(status().step_images, IsEmpty()) << "none of them needs the preparation's image";
}

TEST_F(Prepared, AFilledGapHasLAminoAcidsAndThePhSetsProtons) {
  const std::string entry = read_text(sample("structures/1UBI.pdb.gz"));
  const fs::path file =
      write("gap.pdb", Pattern("(?m)^ATOM.* A  [12][234] .*\n", Pattern::Use::match).replace_in(entry, ""));
  EXPECT_EQ(built(file, {"--ph", "1"}), "1 76 12 0 0") << "all twelve bases are charged, and no acid";
  Changes ignored;
  for (const SystemResidue& residue :
       read_structure_file(path() / "out/system/start.pdb", "", ignored).residues) {
    const auto from = [&](const char* centre, const char* name) {
      return find_atom(residue, name)->position - find_atom(residue, centre)->position;
    };
    const auto volume = [](Vec3 a, Vec3 b, Vec3 c) {
      return a.x * (b.y * c.z - b.z * c.y) + a.y * (b.z * c.x - b.x * c.z) + a.z * (b.x * c.y - b.y * c.x);
    };
    if (residue.name == "GLY") continue;
    EXPECT_GT(volume(from("CA", "N"), from("CA", "C"), from("CA", "CB")), 1) << label_of(residue);
    if (residue.name != "THR" && residue.name != "ILE") continue;
    EXPECT_GT(volume(from("CB", "CA"), from("CB", residue.name == "THR" ? "OG1" : "CG1"), from("CB", "CG2")),
              1)
        << label_of(residue);
  }
}

TEST_F(Prepared, ALigandGetsParametersOnceAndAnIonThatTheForceFieldLacksToo) {
  const std::string entry = read_text(sample("structures/1AJJ.pdb.gz"));
  const fs::path file =
      write("mn.pdb", Pattern("(?m)CA    CA A(.*)CA  $").replace_in(entry, "MN    MN A\\1MN  "));
  EXPECT_EQ(built(file, {"--keep", "SO4"}), "1 37 -5 3 2");
  EXPECT_THAT(read("out/report.html"),
              AllOf(HasSubstr("SO4 has a charge of -2"), HasSubstr("MN has a charge of +2")));
  EXPECT_EQ(built("structures/1AJJ.pdb.gz", {"--keep", "SO4"}), "1 37 -5 3 2");
  EXPECT_THAT(read("out/logs/ligand-so4.log"), HasSubstr("the cache has"));
}

// The amidoxime's C-N bond is not in GAFF2, so parmchk2 estimates it. From GAFF it would be 345013.
TEST_F(Prepared, EstimatedParametersAreThoseOfGaff2) {
  EXPECT_THAT(built("structures/4CUP.cif.gz"), testing::MatchesRegex("1 115 .* 1"));
  EXPECT_THAT(read("out/system/ligands/ZYB.itp"), HasSubstr("0.13880 273533."));
}

TEST_F(Prepared, ALigandComesFromAMolFileOrAReadyItp) {
  const fs::path folder = sample("gromacs/complex-streamd");
  EXPECT_EQ(built(folder / "protein_HIS.pdb", {"--ligand", folder / "ligand.mol"}), "1 298 4 0 1");
  EXPECT_THAT(read("out/system/complex.gro"), HasSubstr("-1.090   5.234   1.176"));
  EXPECT_THAT(read("out/report.html"),
              testing::ContainsRegex("conformer from AmberTools [0-9.]+ \\(Case et al"));
  EXPECT_EQ(built(folder / "protein_HIS.pdb", {"--ligand", folder / "1ke7_LS3.mol2"}), "1 298 4 0 1");
  EXPECT_THAT(read("out/logs/ligand-lig.log"), HasSubstr("the cache has")) << "it is the same molecule";
  EXPECT_EQ(built(folder / "protein_HIS.pdb", {"--ligand", folder / "1ke7_LS3.itp"}), "1 298 4 0 1");
}

TEST_F(Prepared, APlanTellsOfTheSystem) {
  const Json plan = Json::parse(
      molrun({"plan", "gromacs-md", sample("structures/1HPX.pdb.gz"), "--force-field", "amber19sb", "--json"})
          .out);
  EXPECT_EQ(plan["system"]["residues"], 198);
  EXPECT_EQ(plan["system"]["ligands"][0]["name"], "KNI");
  EXPECT_EQ(plan["system"]["changes"][0]["where"], "6 molecules");
  EXPECT_EQ(plan["params"]["water"], "opc");
  write("hot.mdp", "\xEF\xBB\xBFtcoupl = v-rescale\rref-t = 330\r");
  const Output refusal =
      molrun({"plan", "gromacs-md", sample("faults/capped.pdb"), "--mdp", "hot.mdp", "--temperature", "310"});
  EXPECT_THAT(refusal.err, HasSubstr("hot.mdp has ref-t = 330"));
}

TEST_F(Prepared, AFolderRunsItsStagesInOrderEvenWhenItsOriginalIsGone) {
  ASSERT_TRUE(exits(0, molrun({"run", "gromacs-prepare", sample("faults/capped.pdb"), "--out", "made",
                               "--threads", "1", "--cpus", "1"})));
  write("gui/gromacs/step3_input.gro", read("made/em/em.gro"));
  write("gui/gromacs/toppar/posre.itp", read("made/system/posre.itp"));
  write("gui/gromacs/topol.top",
        replace_all(read("made/system/topol.top"), "posre.itp", "/home/someone/toppar/posre.itp"));
  write("gui/gromacs/index.ndx", "[ first ]\r\n1 2 3\r\n");
  const std::string dynamics =
      "coulombtype = PME\r\nconstraints = h-bonds\r\ndt = 0.002\r\nnsteps = 20\r\nnstenergy = 100\r\n";
  write("gui/gromacs/step4.0_minimization.mdp", "integrator = steep\nnsteps = 5\ncoulombtype = PME\n");
  write("gui/gromacs/step4.1_equilibration.mdp",
        "\xEF\xBB\xBF" + dynamics + "define = -DPOSRES\r\ngen-vel = yes\r\n");
  write("gui/gromacs/step10_production.mdp", dynamics + "nstxout-compressed = 10\r\n");
  ASSERT_TRUE(exits(0, molrun({"run", "gromacs-md", "gui", "--out", "out", "--length", "0.0001", "--cpus",
                               "1", "--until", "em"})));
  remove_tree(path() / "gui");
  ASSERT_TRUE(exits(0, molrun({"resume", "out"})));
  const Record record = status();
  EXPECT_EQ(find_named(record.steps, "em")->attempt, 1);
  EXPECT_THAT(read("out/eq1/eq1.log"), HasSubstr("Position Rest."));
  EXPECT_EQ(number_in(record.metrics, "residues"), 12);
  EXPECT_EQ(number_in(record.metrics, "frames"), 6);
  EXPECT_THAT(read("out/solute/solute.pdb"), AllOf(HasSubstr("NME"), Not(HasSubstr("SOL"))));
}

}  // namespace
}  // namespace molrun
