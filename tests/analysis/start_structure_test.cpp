#include "analysis/simulation/start_structure.hpp"

#include "helpers/scratch.hpp"
#include "helpers/testing.hpp"
#include "support/pattern.hpp"

namespace molrun {
namespace {

class StartStructures : public testing::Test, public Scratch {
 protected:
  void SetUp() override { NEED_SAMPLES(); }

  // Lysozyme, with the lines that match replaced by what `edit` makes of them.
  StartStructure edited(const std::string& pattern, const std::function<std::string(std::string)>& edit,
                        const Strings& leave_out = {}) {
    const Pattern chosen(pattern, Pattern::Use::match);
    std::string text;
    for (const std::string& line : split(read_file(sample("gromacs/lysozyme/1aki.pdb")), '\n')) {
      text += (chosen.matches(line) ? edit(line) : line) + "\n";
    }
    return read_start_structure(write("in.pdb", text), leave_out);
  }

  std::string complaint_without(const std::string& pattern) {
    return complaint_of([&] { edited(pattern, [](const std::string&) { return ""; }); });
  }
};

TEST_F(StartStructures, CrystalWaterAndExtraModelsAreLeftOut) {
  const StartStructure lysozyme = read_start_structure(sample("gromacs/lysozyme/1aki.pdb"), {});
  EXPECT_EQ(lysozyme.residues, 129);
  EXPECT_THAT(lysozyme.changes, ElementsAre("crystal water is left out: 78 molecules"));
  const StartStructure villin = read_start_structure(sample("gromacs/pdb-villin/1vii_3frames.pdb"), {});
  EXPECT_EQ(villin.residues, 36);
  EXPECT_THAT(villin.changes, ElementsAre("only the first of its 3 models is taken"));
}

TEST_F(StartStructures, TheMostOccupiedLocationIsTaken) {
  const StartStructure structure = edited("^ATOM.* OG  SER A  24", [](std::string line) {
    const std::string first = line.replace(16, 1, "A").replace(54, 6, "  0.30");
    return first + "\n" + line.replace(16, 1, "B").replace(30, 8, "  77.777").replace(54, 6, "  0.70");
  });
  EXPECT_THAT(structure.pdb, HasSubstr("OG  SER A  24      77.777"));
  EXPECT_EQ(structure.pdb.find("OG  SER A  24"), structure.pdb.rfind("OG  SER A  24"));
}

TEST_F(StartStructures, ChainsEndAtTerAndDisulfidesBetweenThemAreKept) {
  const StartStructure split_up = edited("^ATOM.* A  4[0-4] ", [](const std::string&) { return "TER"; });
  EXPECT_EQ(split_up.chains, 2);
  EXPECT_TRUE(split_up.has_bridged_chains);
  EXPECT_THAT(edited("HIS", [](const std::string& line) { return replace_all(line, "HIS", "HSE"); }).pdb,
              HasSubstr("HISEA  15"));
  EXPECT_THAT(complaint_of([&] {
                edited("LYS A   1 ", [](const std::string& line) { return replace_all(line, "LYS", "PCA"); },
                       {"all"});
              }),
              HasSubstr("no such residue of a chain: PCA 1"));
}

TEST_F(StartStructures, WhatCannotBeSimulatedIsNamed) {
  EXPECT_THAT(complaint_without("^ATOM.* (CE|NZ)  LYS A  13"), HasSubstr("LYS 13 of chain A lacks CE NZ"));
  EXPECT_THAT(complaint_without("^ATOM.* A  4[0-4] "),
              HasSubstr("a gap, over which GROMACS would make a bond: before ARG 45 of chain A"));
  EXPECT_THAT(complaint_without("^ATOM"), HasSubstr("holds no protein"));
  EXPECT_THAT(complaint_of([] { read_start_structure(sample("gromacs/traj-mdanalysis/1hvr.pdb"), {"all"}); }),
              HasSubstr("no such residue of a chain: CSO 67 of chain A"));
  const auto to_zinc = [](const std::string& line) { return replace_all(line, "HOH", " ZN"); };
  EXPECT_THAT(complaint_of([&] { edited("^HETATM.*HOH A 130", to_zinc); }), HasSubstr("--leave-out ZN"));
  EXPECT_THAT(edited("^HETATM.*HOH A 130", to_zinc, {"ZN"}).changes, Contains("left out, as asked: ZN"));
}

}  // namespace
}  // namespace molrun
