// The measures of molrun analyze trajectory and energy, against the tools of GROMACS 2026.
#include <set>

#include "support/json.hpp"
#include "system/trajectory_fixture.hpp"

namespace molrun {
namespace {

class AgainstGmx : public Trajectory {
 protected:
  // The GROMACS whose library molrun is built with.
  void gmx2026(const std::string& tool, const std::string& groups = "") { gmx(tool, groups, MOLRUN_GMX); }

  Json measure(Strings options, const std::string& out = "out") {
    options.emplace_back("--json");
    const Output output = analyze(options, out);
    EXPECT_TRUE(exits(0, output));
    return Json::parse(output.out);
  }

  std::vector<Strings> csv_of(const std::string& file) {
    std::vector<Strings> rows;
    for (const std::string& line : split(trim(read(file)), '\n')) rows.push_back(split(line, ','));
    return {rows.begin() + 1, rows.end()};
  }

  void use_cdk2() { use("complex-streamd/md_out.tpr", "complex-streamd/md_out.xtc"); }
};

class EachProtein : public AgainstGmx, public testing::WithParamInterface<Strings> {
 protected:
  void SetUp() override {
    AgainstGmx::SetUp();
    use(GetParam()[1], GetParam()[2]);
  }
};
INSTANTIATE_TEST_SUITE_P(
    Of, EachProtein,
    testing::Values(Strings{"lysozyme", "lysozyme/md.tpr", "lysozyme/frames.xtc"},
                    Strings{"adk", "traj-mdanalysis/adk_oplsaa.tpr", "traj-mdanalysis/adk_oplsaa.xtc"},
                    Strings{"cdk2", "complex-streamd/md_out.tpr", "complex-streamd/md_out.xtc"}),
    [](const auto& test) { return test.param[0]; });

TEST_P(EachProtein, HydrogenBondsSurfaceAndSecondaryStructure) {
  const Json json = measure({"--hbonds", "Protein", "--sasa", "Protein", "--dssp"});
  gmx2026("hbond -r Protein -t Protein -num hbonds.xvg");
  expect_same("out/hbonds.xvg", "hbonds.xvg", 1);
  double occupancies = 0;
  for (const Strings& row : csv_of("out/hbonds.csv")) occupancies += std::stod(row.end()[-2]);
  EXPECT_NEAR(occupancies, json["hbonds_mean"], 0.05);

  gmx2026("sasa -surface Protein -o sasa.xvg -or residues.xvg");
  expect_same("out/sasa.xvg", "sasa.xvg", 0, 0.002);
  expect_same("out/sasa-residues.xvg", "residues.xvg", 0.01);

  gmx2026("dssp -num dssp.xvg");
  EXPECT_EQ(read("out/dssp.dat"), read("dssp.dat"));
  expect_same("out/dssp.xvg", "dssp.xvg");

  measure({"--hbonds", "Protein", "--hbonds-with", "SOL"});
  gmx2026("hbond -r Protein -t SOL -num hbonds.xvg");
  expect_same("out/hbonds.xvg", "hbonds.xvg", 1);
  EXPECT_THAT(read("out/hbonds.csv"), HasSubstr(",SOL,any,,OW,any,"));
}

TEST_P(EachProtein, PrincipalComponents) {
  // With the second, the frames outnumber the coordinates.
  gmx2026("select -select 'name CA' 'atomnr 1000 1001' -on few.ndx");
  for (const Strings& groups : {Strings{"Backbone", "Backbone"}, {"0", "1", "-n", "few.ndx"}}) {
    const Strings index(groups.begin() + 2, groups.end());
    Strings options{"--pca", "--fit", groups[0], "--select", groups[1]};
    append(options, index);
    measure(options);
    gmx2026("covar " + join(index, " "), groups[0] + " " + groups[1]);
    gmx2026("anaeig -2d projections.xvg -first 1 -last 2 " + join(index, " "), groups[0] + " " + groups[1]);
    const Rows ours = rows_of("out/pca-eigenvalues.xvg");
    const Rows theirs = rows_of("eigenval.xvg");
    ASSERT_GE(ours.size(), std::min<std::size_t>(theirs.size(), 10));
    for (std::size_t i = 0; i < std::min<std::size_t>(theirs.size(), 10); ++i) {
      EXPECT_NEAR(ours[i][1], theirs[i][1], 1e-3 * theirs[i][1] + 1e-7) << i;
    }
    for (std::size_t k = 0; k < 2; ++k) {
      EXPECT_NEAR(std::abs(rows_of("out/pca-projections.xvg").back()[k + 1]),
                  std::abs(rows_of("projections.xvg").back()[k]), 1e-3);
    }
  }
}

TEST_P(EachProtein, DistancesContactsAndDihedrals) {
  measure({"--periodic-distance", "--dihedrals", "--contacts", "Protein", "Ion", "--distance", "resnr 5",
           "resnr 100", "--distance", "atomnr 1", "atomnr 20000"});
  gmx2026("mindist -pi -od periodic.xvg", "Protein");
  expect_same("out/periodic-distance.xvg", "periodic.xvg", 1e-3);
  gmx2026("mindist -od mindist.xvg -on contacts.xvg", "Protein Ion");
  expect_same("out/mindist.xvg", "mindist.xvg");
  expect_same("out/contacts.xvg", "contacts.xvg", 1);
  gmx2026("distance -select 'com of resnr 5 plus com of resnr 100' 'atomnr 1 20000' -oall distance.xvg");
  expect_same("out/distance.xvg", "distance.xvg", 1e-3);

  gmx2026("rama");
  const std::vector<Strings> ours = csv_of("out/dihedrals.csv");
  std::size_t row = 0;
  for_each_line(path() / "rama.xvg", [&](std::string_view line) {
    if (line.starts_with('#') || line.starts_with('@')) return;
    for (std::size_t k = 0; k < 2; ++k) {
      ASSERT_NEAR(std::remainder(std::stod(ours.at(row).at(5 + k)) - std::stod(words(line)[k]), 360), 0, 0.02)
          << line;
    }
    ++row;
  });
  EXPECT_EQ(row, ours.size());
}

TEST_F(AgainstGmx, ALigandAcrossTheBoxStaysInItsPocket) {
  use_cdk2();
  const Json before = measure(
      {"--ligand", "resname UNL", "--rmsd", "--select", "resname UNL", "--fit", "Backbone"}, "before");
  expect_same("before/ligand-rmsd.xvg", "before/rmsd.xvg");
  EXPECT_LT(before["ligand_rmsd_mean"], 0.3);
  EXPECT_EQ(before["ligand_bound"], 1);
  EXPECT_THAT(read("before/ligand-contacts.csv"),
              testing::ContainsRegex("LEU,83,[0-9]+,[0-9]+,1.0000"));  // the hinge
  for (const std::string shift : {"3 0 0", "4 4 4", "-2 5 3"}) {
    use_cdk2();
    gmx2026("trjconv -pbc atom -o moved.trr -trans " + shift, "System");
    EXPECT_THAT(measure({"-f", "moved.trr", "--ligand", "resname UNL"})["warnings"], IsEmpty());
    expect_same("out/ligand-rmsd.xvg", "before/rmsd.xvg");
    measure({"-f", "moved.trr", "--rmsd", "--select", "resname UNL", "--fit", "Backbone"});
    expect_same("out/rmsd.xvg", "before/rmsd.xvg");
  }
}

TEST_F(AgainstGmx, SelectionsChangeWithTheFrame) {
  use("traj-mdanalysis/adk_oplsaa.tpr", "traj-mdanalysis/adk_oplsaa.xtc");
  const std::string shell = "resname SOL and same residue as within 0.4 of resnr 1 to 20";
  const std::string core = "group Protein and within 1 of com of resnr 1 to 5";
  measure({"--count", shell, "--hbonds", "Protein", "--hbonds-with", shell, "--gyration", "--select", core,
           "--rdf", shell, "--rdf-ref", "atomnr 1", "--rmax", "1", "--bin", "0.1"});
  gmx2026("select -os count.xvg -select " + shell_quote(shell));
  expect_same("out/count.xvg", "count.xvg");
  gmx2026("hbond -r Protein -num hbonds.xvg -t " + shell_quote(shell));
  expect_same("out/hbonds.xvg", "hbonds.xvg", 1);
  gmx2026("rdf -ref 'atomnr 1' -rmax 1 -bin 0.1 -sel " + shell_quote(shell));
  expect_same("out/rdf.xvg", "rdf.xvg", 0.002, 0.01);
  // gmx gyrate itself gets such a selection wrong, and so is given the last frame's atoms.
  gmx2026("select -b 850 -on core.ndx -select " + shell_quote(core));
  gmx("gyrate -n core.ndx", "0");
  EXPECT_NEAR(rows_of("out/gyration.xvg").back()[1], rows_of("gyrate.xvg").back()[1], 1e-4);
}

TEST_F(AgainstGmx, WhatIsWrittenIsWholeCentredAndFittedAndGmxReadsIt) {
  use("traj-mdanalysis/adk_oplsaa.tpr", "traj-mdanalysis/adk_oplsaa.xtc");
  measure({"--select", "Protein", "--rmsd", "--gyration"}, "original");
  const std::string original = trajectory;
  for (const std::string file : {"w.dcd", "w.xtc", "w.trr", "w.pdb", "w.gro"}) {
    SCOPED_TRACE(file);
    measure({"-f", original, "--write", file});
    measure({"-f", file, "--select", "Protein", "--rmsd", "--gyration", "--no-whole"}, "again");
    expect_same("again/gyration.xvg", "original/gyration.xvg", 1, 0, 0);
    EXPECT_NEAR(rows_of("again/gyration.xvg").back()[1], rows_of("original/gyration.xvg").back()[1], 1e-4);
    if (file == "w.dcd") continue;
    trajectory = file;
    gmx2026("rms", "Protein Protein");
    expect_same("rmsd.xvg", "original/rmsd.xvg", 3e-4);  // the positions are rounded anew
  }
  // Fitted frames differ by no more than their RMSD, without another fit.
  topology = "out/written.pdb";
  trajectory = "w.xtc";
  gmx2026("rms -fit none -nopbc", "Protein Protein");
  EXPECT_NEAR(rows_of("rmsd.xvg").back()[1], rows_of("original/rmsd.xvg").back()[1], 0.01);
}

TEST_F(AgainstGmx, WaterIsWrittenAroundTheProtein) {
  use("traj-mdanalysis/adk_oplsaa.tpr", "traj-mdanalysis/adk_oplsaa.xtc");
  const Strings bonds{"--hbonds", "Protein", "--hbonds-with", "SOL"};
  measure(bonds, "original");
  measure({"--select", "System", "--write", "all.trr", "--no-fit"});
  trajectory = "all.trr";
  measure(bonds);
  expect_same("out/hbonds.xvg", "original/hbonds.xvg", 1);
  gmx2026("mindist -b 850 -nopbc -on plain.xvg -d 0.25", "Protein SOL");
  gmx2026("mindist -b 850 -on periodic.xvg -d 0.25", "Protein SOL");
  expect_same("plain.xvg", "periodic.xvg", 0, 0.02);
}

TEST_F(AgainstGmx, PartsAndTheProteinAloneGiveWhatTheWholeGives) {
  const Strings work{"--rmsd", "--hbonds", "Protein"};
  measure(work, "whole");
  gmx2026("trjconv -e 0.4001 -o a.xtc", "Protein");
  gmx2026("trjconv -b 0.3999 -o b.xtc", "Protein");
  gmx2026("trjconv -o backbone.xtc", "Backbone");
  write("both.xtc", read("a.xtc") + read("b.xtc"));
  for (Strings options : {words("-f a.xtc b.xtc"), words("-f b.xtc -f a.xtc"), words("-f both.xtc")}) {
    append(options, work);
    EXPECT_THAT(measure(options)["warnings"], IsEmpty());
    EXPECT_EQ(read("out/rmsd.xvg"), read("whole/rmsd.xvg"));
    EXPECT_EQ(read("out/hbonds.csv"), read("whole/hbonds.csv"));
  }
  EXPECT_THAT(analyze({"-f", "a.xtc", "--rdf", "name OW"}).err,
              HasSubstr("select only from the first 1960 atoms"));
  EXPECT_THAT(analyze({"-f", "a.xtc", "--count", "within 0.3 of resname SOL"}).err,
              HasSubstr("does not have"));
  measure({"-f", "a.xtc", "--count", "within 0.3 of resnr 1"});
  EXPECT_THAT(analyze({"-f", "backbone.xtc"}).err, HasSubstr("it has 387 atoms"));
}

TEST_F(AgainstGmx, AGroFileGivesTheBondsAndTheSurfaceThatTheTprFileGives) {
  use_cdk2();
  const Strings work{"--hbonds", "non-Water", "--sasa", "non-Water", "--dssp", "--ligand", "resname UNL"};
  measure(work, "tpr");
  gmx2026("trjconv -dump 0 -pbc atom -trans 3 3 3 -o start.gro", "System");
  topology = "start.gro";
  measure(work);
  for (const std::string file : {"hbonds.xvg", "sasa.xvg", "dssp.dat"}) {
    EXPECT_EQ(read("out/" + file), read("tpr/" + file));
  }
  expect_same("out/ligand-rmsd.xvg", "tpr/ligand-rmsd.xvg", 0.005);
}

TEST_F(AgainstGmx, ACrystalsCellBuriesNoSurface) {
  use("lysozyme/1aki.pdb", "lysozyme/1aki.pdb");
  gmx2026("sasa -surface Protein -nopbc");
  measure({"--sasa", "Protein"});
  expect_same("out/sasa.xvg", "area.xvg", 0.01);
}

TEST_F(AgainstGmx, TheFaultsGiveTheirValues) {
  topology = trajectory = sample("faults/dichloroethane.pdb");
  EXPECT_NEAR(measure({"--gyration", "--select", "all"})["gyration_mean"], 0.1907, 5e-5);
  const Output output = molrun({"analyze", "energy", sample("faults/cut-energy.xvg"), "--json"});
  EXPECT_EQ(Json::parse(output.out)["density"], 1021.33);
  EXPECT_THAT(output.err, HasSubstr("is cut short"));
}

TEST_F(AgainstGmx, AnEdrFileGivesWhatItsTableGives) {
  for (const fs::path& file :
       {sample("gromacs/traj-mdanalysis/test.edr"), sample("gromacs/traj-biobb/energy.edr")}) {
    ASSERT_TRUE(
        exits(0, capture(command({"sh", "-c", R"(seq 1 20 | "$0" energy -f "$1")", MOLRUN_GMX, file}))));
    const Json of_edr = Json::parse(molrun({"analyze", "energy", file, "--json"}).out);
    const Json of_xvg = Json::parse(molrun({"analyze", "energy", "energy.xvg", "--json"}).out);
    EXPECT_GT(of_xvg.size(), 20U);
    for (const auto& [key, value] : of_xvg.items()) {
      if (!value.is_number()) continue;
      EXPECT_NEAR(of_edr.at(key), value, 1e-5 + 1e-5 * std::abs(value.get<double>())) << key;
    }
  }
}

}  // namespace
}  // namespace molrun
