#include "helpers/testing.hpp"
#include "preparation/built_system.hpp"
#include "preparation/mdp_file.hpp"
#include "preparation/preparation.hpp"

namespace molrun {
namespace {

// CDK2, and the topology that another program has made of it.
class TopologyCheck : public testing::Test {
 protected:
  void SetUp() override {
    NEED_SAMPLES();
    const fs::path folder = sample("gromacs/complex-streamd");
    std::vector<fs::path> files;
    system_ = prepare_system(folder / "protein_HIS.pdb", {.ligands = {folder / "1ke7_LS3.itp"}}, files);
    topology_ = read_with_includes(folder / "topol.top");
  }

  // After the first match of `from` in the topology is replaced.
  std::string differences(const std::string& from = "", const std::string& to = "") {
    std::string text = topology_.text;
    text.replace(text.find(from), from.size(), to);
    return join(find_differences(system_, summarise_topology(parse_topology(text), false)), "; ");
  }

  MolecularSystem system_;
  StandaloneTopology topology_;
};

TEST_F(TopologyCheck, FindsAFileThatAnIncludeSeeksOnAnotherMachine) {
  EXPECT_THAT(topology_.relocated, ElementsAre("/project/md/protein/posre.itp"));
  const BuiltSystem built = summarise_topology(parse_topology(topology_.text), false);
  EXPECT_EQ(count_residues(built), 298);
  EXPECT_NEAR(built.charge, 4, 0.01);  // its four chlorides
}

TEST_F(TopologyCheck, SeesEachWayInWhichATopologyCanDiffer) {
  EXPECT_EQ(differences(), "");
  EXPECT_EQ(differences("0.1592", "1.1592"), "MET 1 of chain A has a charge of +2.00, and not +1");
  EXPECT_THAT(differences("UNL             1", ""), HasSubstr("it has 0 of UNL"));
  EXPECT_THAT(differences("Protein_chain_A     1", "Protein_chain_A 2"), HasSubstr("2 chains, and not 1"));
  EXPECT_THAT(differences("   18    20     1", ""), HasSubstr("2 chains, and not 1"));
  system_.disulfides.push_back({{0, 117}, {0, 176}});
  EXPECT_THAT(differences(), HasSubstr("CYS 118 of chain A and CYS 177 of chain A is lost"));
  system_.chains[0].residues[1].state = "GLH";
  EXPECT_THAT(differences(), HasSubstr("GLU 2 of chain A has a charge of -1.00, and not +0"));
}

TEST(Includes, ThatAreMissingOrEndlessAreNamed) {
  Scratch folder;
  const auto complaint = [&](const std::string& text) {
    return complaint_of([&] { read_with_includes(folder.write("a.top", text)); });
  };
  EXPECT_THAT(complaint("\n#include \"toppar/b.itp\"\n"), HasSubstr("a.top:2: there is no toppar/b.itp"));
  EXPECT_THAT(complaint("#include \"a.top\"\n"), HasSubstr("includes itself"));
  EXPECT_THAT(read_with_includes(folder.write("a.top", "#include \"/usr/local/top/oplsaa.ff/spc.itp\"")).text,
              HasSubstr("#include \"oplsaa.ff/spc.itp\""));
}

TEST(MdpFiles, AreReadAsGromppReadsThem) {
  MdpFile mdp("Tcoupl = V-rescale ; ref-t = 1\nref_t = 310 310\nNSTEPS=5\n", "a.mdp");
  EXPECT_EQ(mdp.temperature(), 310);
  mdp.set("nsteps", "7");
  EXPECT_EQ(MdpFile(mdp.text(), "a.mdp").steps(), 7);
  EXPECT_THAT(complaint_of([] { MdpFile("dt = 1\nMy settings\n", "a.mdp"); }),
              HasSubstr("a.mdp:2: 'My settings' is not an mdp setting"));
  EXPECT_THAT(complaint_of([] { MdpFile("ref-t = 1\nref_t = 2\n", "a.mdp"); }), HasSubstr("an earlier line"));
  EXPECT_THAT(complaint_of([] { MdpFile("dt = 0,002\n", "a.mdp"); }), HasSubstr("no plain number"));
}

}  // namespace
}  // namespace molrun
