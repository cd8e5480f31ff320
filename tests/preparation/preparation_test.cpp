#include "preparation/preparation.hpp"

#include <fmt/format.h>

#include "helpers/testing.hpp"
#include "preparation/step_inputs.hpp"
#include "preparation/structure_file.hpp"
#include "support/pattern.hpp"

namespace molrun {
namespace {

class Preparation : public testing::Test, public Scratch {
 protected:
  void SetUp() override { NEED_SAMPLES(); }

  MolecularSystem prepared(const fs::path& file) {
    std::vector<fs::path> files;
    return prepare_system(file.is_absolute() ? file : sample(file), options, files);
  }

  std::string refusal_of(const fs::path& file) {
    return complaint_of([&] { prepared(file); });
  }

  // A copy of a sample in which each match of the pattern, which sees one line at a time, is replaced.
  fs::path edited(const fs::path& file, const std::string& pattern, const std::string& replacement) {
    const Pattern chosen(pattern, Pattern::Use::match);
    std::string text;
    for (const std::string& line : split(read_text(file.is_absolute() ? file : sample(file)), '\n')) {
      text += chosen.replace_in(line, replacement) + "\n";
    }
    return write(fmt::format("{}.pdb", ++edits_), text);
  }

  // "2 chains, 198 residues, 0 disulfides, KNI"
  static std::string outline(const MolecularSystem& system) {
    Strings parts{fmt::format("{} chains, {} residues, {} disulfides", system.chains.size(),
                              count_residues(system), system.disulfides.size())};
    for (const Ligand& ligand : system.ligands) append(parts, Strings(ligand.copies.size(), ligand.name));
    return join(parts, ", ");
  }

  static std::string changes_of(const MolecularSystem& system) {
    std::string text;
    for (const Change& change : system.changes.list) text += describe(change, true) + "\n";
    return text;
  }

  std::string pdb_of(const fs::path& file) { return pdb_for_pdb2gmx(prepared(file), options.force_field); }

  static constexpr const char* lysozyme = "gromacs/lysozyme/1aki.pdb";
  static constexpr const char* ubiquitin = "structures/1UBI.pdb.gz";
  PreparationOptions options;

 private:
  int edits_ = 0;
};

TEST_F(Preparation, EntriesKeepTheirChainsLigandsAndBoundIons) {
  for (const auto& [file, expected] :
       std::map<std::string, std::string>{{"1A7G.cif.gz", "1 chains, 82 residues, 0 disulfides"},
                                          {"1AJJ.pdb.gz", "1 chains, 37 residues, 3 disulfides, CA"},
                                          {"1AS5.cif.gz", "1 chains, 24 residues, 3 disulfides"},
                                          {"1BHL.pdb.gz", "2 chains, 135 residues, 0 disulfides"},
                                          {"1HPX.pdb.gz", "2 chains, 198 residues, 0 disulfides, KNI"},
                                          {"1LCD.cif.gz", "3 chains, 73 residues, 0 disulfides, NA"},
                                          {"3JQH.cif.gz", "1 chains, 23 residues, 0 disulfides"},
                                          {"3MHT.pdb.gz", "3 chains, 352 residues, 0 disulfides, SAH"},
                                          {"4ZHL.cif.gz", "2 chains, 257 residues, 6 disulfides"}}) {
    EXPECT_EQ(outline(prepared("structures/" + file)), expected) << file;
  }
}

TEST_F(Preparation, EachChangeIsListed) {
  EXPECT_THAT(changes_of(prepared(lysozyme)), HasSubstr("crystal water is left out: 78 molecules"));
  EXPECT_THAT(changes_of(prepared("gromacs/pdb-villin/1vii_3frames.pdb")),
              HasSubstr("only the first of its 3 models"));
  EXPECT_THAT(changes_of(prepared("structures/1A7G.cif.gz")),
              AllOf(HasSubstr("SO4 1 of chain E"), HasSubstr("--assembly 1")));
  EXPECT_THAT(changes_of(prepared("structures/1BHL.pdb.gz")),
              AllOf(HasSubstr("CAS is replaced by its parent CYS"),
                    HasSubstr("between GLN 137 of chain A and MET 154")));
  EXPECT_THAT(changes_of(prepared("structures/3MHT.pdb.gz")), HasSubstr("5' phosphate"));
  EXPECT_THAT(changes_of(prepared("structures/4CUP.cif.gz")),
              HasSubstr("missing atoms are rebuilt: LYS 1863"));
}

TEST_F(Preparation, OtherProgramsSpellingsGiveTheSameSystem) {
  const std::string plain = pdb_of("faults/carriage-returns.pdb");
  EXPECT_EQ(count_residues(prepared("faults/carriage-returns.pdb")), 76);
  EXPECT_EQ(pdb_of("faults/amber-termini.pdb"), plain);
  EXPECT_EQ(pdb_of(edited("faults/amber-termini.pdb", " CD1 ILE", " CD  ILE")), plain);
  EXPECT_EQ(pdb_of(edited("faults/amber-termini.pdb", "^(ATOM.{50}).*", "\\1")), plain);
  EXPECT_EQ(pdb_of(edited("faults/amber-termini.pdb", "^(ATOM.{8}) CA ", "\\1CA  ")), plain);
  EXPECT_EQ(pdb_of(edited("faults/amber-termini.pdb", "^(ATOM.* N   LYS A  29)", "TER\n\\1")), plain);
  EXPECT_EQ(pdb_of(edited("faults/four-letter-names.pdb", "HISD", "HIS ")), pdb_of("faults/protonated.pdb"));
  EXPECT_THAT(pdb_of("faults/protonated.pdb"), AllOf(HasSubstr("ASH A  21"), HasSubstr("GLH A  34")));
  EXPECT_EQ(pdb_of(edited(edited("faults/capped.pdb", "CA  NMA", "C   NMA"), "NMA", "NME")),
            pdb_of("faults/capped.pdb"));
  options.force_field = load_force_field("charmm27");
  EXPECT_THAT(pdb_of("faults/protonated.pdb"), HasSubstr("ASPPA  21"));
}

TEST_F(Preparation, CharmmsCapsInsideTheEndResiduesAreCaps) {
  fs::path file = sample("faults/capped.pdb");
  for (const auto& [from, to] : {std::pair("CH3 ACE A  22", "CAY ILE A  23"),
                                 {"C   ACE A  22", "CY  ILE A  23"},
                                 {"O   ACE A  22", "OY  ILE A  23"},
                                 {"N   NMA A  35", "NT  GLU A  34"},
                                 {"CA  NMA A  35", "CAT GLU A  34"}}) {
    file = edited(file, from, to);
  }
  EXPECT_EQ(pdb_of(file), pdb_of("faults/capped.pdb"));
}

TEST_F(Preparation, ABondThatOnlyTheCoordinatesShowIsNotLostWithoutAWord) {
  // The amine of a lysine, put beside the carboxyl carbon of an aspartate.
  const MolecularSystem plain = prepared(ubiquitin);
  const Vec3 carbon = find_atom(plain.chains[0].residues[51], "CG")->position;
  const std::string position = fmt::format("{:8.3f}{:8.3f}{:8.3f}", carbon.x + 1.33F, carbon.y, carbon.z);
  EXPECT_THAT(changes_of(prepared(edited(ubiquitin, "( NZ  LYS A  27    ).{24}", "\\1" + position))),
              HasSubstr("none of its kind: ASP 52 of chain A to LYS 27 of chain A"));
  const std::string chain = replace_all(read_text(sample("faults/protonated.pdb")), "END", "TER");
  EXPECT_THAT(refusal_of(write("twice.pdb", chain + chain)), HasSubstr("lie at the same position"));
}

TEST_F(Preparation, DnaUnderTheNamesOfRnaIsKnownByItsAtoms) {
  const fs::path file = edited("structures/3MHT.pdb.gz", "^(ATOM.{13}) D([ACG]) ", "\\1  \\2 ");
  EXPECT_EQ(pdb_of(file), pdb_of("structures/3MHT.pdb.gz"));
}

TEST_F(Preparation, AGapIsToldFromTheEndOfAChain) {
  const char* dimer = "faults/dimer-without-chain-ids.pdb";
  for (const fs::path& file : {sample(dimer), edited(dimer, "^TER.*", ""), edited(dimer, ".* OXT .*", ""),
                               edited(dimer, "^TER.*|.* OXT .*", "")}) {
    EXPECT_EQ(outline(prepared(file)), "2 chains, 84 residues, 0 disulfides") << file;
    EXPECT_FALSE(has_missing_atoms(prepared(file))) << file;
  }
  for (const fs::path& file :
       {sample("faults/gap-with-ter.pdb"), edited("faults/gap-with-ter.pdb", "^TER", "")}) {
    EXPECT_THAT(pdb_of(file), AllOf(HasSubstr("NME A  46"), HasSubstr("ACE A  48"))) << file;
  }
  EXPECT_THAT(pdb_of("structures/4ZHL.cif.gz"), AllOf(HasSubstr(" U  16"), HasSubstr(" P   1")));
}

TEST_F(Preparation, AShortGapIsFilledFromTheSequenceUnlessAskedOtherwise) {
  const fs::path file = edited(ubiquitin, "^ATOM.* A  4[678] .*", "");
  EXPECT_EQ(names_of(prepared(file).chains.at(0).residues),
            names_of(prepared(ubiquitin).chains.at(0).residues));
  options.gaps = GapTreatment::cap;
  EXPECT_EQ(outline(prepared(file)), "2 chains, 73 residues, 0 disulfides");
  options.gaps = GapTreatment::fill;
  EXPECT_EQ(outline(prepared("structures/1BHL.pdb.gz")), "1 chains, 151 residues, 0 disulfides");
}

TEST_F(Preparation, TheMostOccupiedLocationIsTaken) {
  const std::string pdb = pdb_of(edited(lysozyme, "^(ATOM.* OG ) (SER A  24    )(.{8})(.{16}).{6}(.*)",
                                        "\\1A\\2\\3\\4  0.30\\5\n\\1B\\2  27.777\\4  0.70\\5"));
  EXPECT_THAT(pdb, HasSubstr("OG  SER A  24      27.777"));
  EXPECT_EQ(pdb.find("OG  SER A  24"), pdb.rfind("OG  SER A  24"));
}

TEST_F(Preparation, ALongDisulfideGetsALengthThatPdb2gmxAccepts) {
  const MolecularSystem system = prepared("faults/long-disulfide.pdb");
  ASSERT_EQ(system.disulfides.size(), 4);
  for (const auto& [a, b] : system.disulfides) {
    EXPECT_NEAR(preparation::distance(system.at(a), "SG", system.at(b), "SG"), 2, 0.18);
  }
}

TEST_F(Preparation, WhatCannotBeDoneWellIsRefusedWithItsBondAndOneOption) {
  EXPECT_THAT(refusal_of("structures/1GBT.cif.gz"),
              AllOf(HasSubstr("to OG of SER 195"), HasSubstr("--leave-out GBS;")));
  EXPECT_THAT(refusal_of("structures/7DDO.pdb.gz"),
              AllOf(HasSubstr("is a glycan"), HasSubstr("--leave-out NAG;")));
  EXPECT_THAT(refusal_of(edited(lysozyme, "^ATOM.*", "")), HasSubstr("holds no protein"));
  EXPECT_THAT(refusal_of(edited(lysozyme, "^ATOM.{8} [^C].*", "")),
              HasSubstr("atoms are missing: LYS 1 of chain A lacks N O"));
  for (const char* slip : {"\\1   \\2", " \\1\\2", "\\1\t\\2"}) {
    EXPECT_THAT(refusal_of(edited("faults/capped.pdb", "^(HETATM  165)(.*)", slip)),
                HasSubstr("line 1 does not have"))
        << slip;
  }
  options.leave_out = {"nag"};
  const MolecularSystem system = prepared("structures/7DDO.pdb.gz");
  EXPECT_THAT(outline(system), testing::EndsWith(", ZN"));
  EXPECT_THAT(changes_of(system), HasSubstr("binds a metal gets no proton: HIS 374 of chain A as HID"));
  options = {.force_field = load_force_field("charmm27")};
  EXPECT_THAT(refusal_of("structures/1HPX.pdb.gz"), HasSubstr("--ligand with an itp file"));
}

TEST_F(Preparation, APeptideLikeInhibitorStaysOrGoesWhole) {
  const fs::path file =
      edited(edited("structures/1UBI.pdb.gz", "^(ATOM.{17})A(  7[3-6] )", "\\1I\\2"), "^ATOM.* A  72 .*", "");
  const fs::path inhibitor = edited(file, "^ATOM  (.{6}) CA  GLY I  75", "HETATM\\1 CX  GLY I  75");
  const fs::path named = edited(inhibitor, "GLY I  75", "STA I  75");
  EXPECT_EQ(outline(prepared(named)), "1 chains, 71 residues, 0 disulfides, LEU");
  EXPECT_EQ(prepared(named).ligands.at(0).copies.at(0).size(), 4);
  options.leave_out = {"STA"};
  EXPECT_EQ(outline(prepared(named)), "1 chains, 71 residues, 0 disulfides");
}

TEST_F(Preparation, OptionsChooseChainsAssembliesAndAdditives) {
  options = {.assembly = "1", .keep = {"so4"}};
  EXPECT_THAT(outline(prepared("structures/1A7G.cif.gz")),
              testing::StartsWith("2 chains, 164 residues, 0 disulfides, SO4"));
  options = {.chains = {"A"}, .leave_out = {"SAM"}};
  EXPECT_EQ(outline(prepared("structures/3MHT.pdb.gz")), "1 chains, 327 residues, 0 disulfides, SAH");
  EXPECT_THAT(changes_of(prepared("structures/3MHT.pdb.gz")),
              HasSubstr("names what the file does not have: SAM"));
  options = {.chains = {"X"}};
  EXPECT_THAT(refusal_of("structures/3MHT.pdb.gz"), HasSubstr("choose from: A, C, D"));
}

TEST_F(Preparation, AMembraneProteinIsKnownByItsShape) {
  for (const std::string name : {"6WQA", "7CFN", "2OFG", "2BEG", "2XHE"}) {
    EXPECT_EQ(contains(changes_of(prepared("structures/" + name + ".cif.gz")), "MEMBRANE"), name[0] != '2')
        << name;
  }
}

TEST_F(Preparation, APredictionsUnsureEndsAreFlaggedOrTrimmed) {
  const fs::path model =
      edited(edited(edited(edited("faults/protonated.pdb", "^(ATOM.{56}).{6}", "\\1 90.00"),
                           "^(ATOM.{18}  7.{35}).{6}", "\\1 30.00"),
                    "^(ATOM.{18}   1.{34}).{6}", "\\1 60.00"),
             "^$", "");
  EXPECT_THAT(changes_of(prepared(model)), HasSubstr("--trim 70 cuts them off: 7 residues from VAL 70"));
  options.trim = 70;
  EXPECT_EQ(count_residues(prepared(model)), 68);
  EXPECT_THAT(refusal_of(ubiquitin), HasSubstr("has no pLDDTs"));
}

TEST_F(Preparation, AGivenLigandIsAddedInItsPoseUnlessThatClashes) {
  const fs::path folder = sample("gromacs/complex-streamd");
  options.ligands = {folder / "1ke7_LS3.itp"};
  const Ligand ready = prepared(folder / "protein_HIS.pdb").ligands.at(0);
  EXPECT_EQ(ready.charge, 0);
  EXPECT_THAT(ready.types_itp, HasSubstr("[ atomtypes ]"));
  EXPECT_THAT(gro_of(ready), HasSubstr("43\n    1UNL     O1    1  -1.090   5.234   1.176"));
  write(
      "other/1ke7_LS3.gro",
      replace_all(replace_all(replace_all(read_file(folder / "1ke7_LS3.gro"), " O1 ", " X "), " N1 ", " O1 "),
                  " X ", " N1 "));
  options.ligands = {write("other/1ke7_LS3.itp", read_file(folder / "1ke7_LS3.itp"))};
  EXPECT_THAT(refusal_of(folder / "protein_HIS.pdb"), HasSubstr("that fit its bonds"));
  options.ligands = {folder / "ligand.mol"};
  EXPECT_THAT(outline(prepared(folder / "protein_HIS.pdb")), testing::EndsWith("LIG"));
  EXPECT_THAT(refusal_of(ubiquitin), HasSubstr("nowhere near"));
  options.ligands.push_back(
      write("again.sdf", replace_all(read_file(folder / "ligand.mol"), " S   0", " P   0")));
  EXPECT_THAT(refusal_of(folder / "protein_HIS.pdb"), HasSubstr("add --leave-out LIG"));
  options.ligands = {"CCO"};
  EXPECT_THAT(refusal_of(ubiquitin), HasSubstr("does not dock"));
}

TEST_F(Preparation, DockedPosesAndPredictedLigandsAreTakenInTheirOrder) {
  const char* protease = "structures/1HPX.pdb.gz";
  const fs::path docked =
      edited(edited(protease, "^(HETATM.{7}C1  KNI)", "MODEL 1\n\\1"), "^END *$", "ENDMDL");
  EXPECT_EQ(outline(prepared(docked)), outline(prepared(protease)));

  options.ligands = {"smiles:CCS", "c1ccccc1"};
  const fs::path predicted = edited(edited("structures/4CUP.cif.gz", " ZYB ", " LIG1 "), " MOH ", " LIG2 ");
  const std::vector<Ligand> ligands = prepared(predicted).ligands;
  EXPECT_EQ(ligands.at(0).description, "CCS");
  EXPECT_EQ(ligands.at(1).description, "c1ccccc1");
}

TEST_F(Preparation, AResidueThatIsNotWhatItsNameSaysIsNeverTakenWithoutAWord) {
  EXPECT_THAT(changes_of(prepared(edited(ubiquitin, "ALA A  28", "DAL A  28"))), HasSubstr("D-amino acid"));
  EXPECT_THAT(pdb_of(edited(ubiquitin, "HIS A  68", "HIS+A  68")), HasSubstr("HISHA  68"));
}

TEST_F(Preparation, TheEstimateOfAtomsIsNearTheBuiltBox) {
  EXPECT_NEAR(static_cast<double>(estimate_atoms(prepared("structures/1AJJ.pdb.gz"), 1)), 8756, 900);
}

}  // namespace
}  // namespace molrun
