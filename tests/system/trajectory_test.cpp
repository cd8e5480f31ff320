// molrun analyze trajectory, against the gmx tools.
#include "support/json.hpp"
#include "system/trajectory_fixture.hpp"

namespace molrun {
namespace {

struct Sample {
  std::string name;
  std::string topology;
  std::string trajectory;
  std::string group;
};

class EachSample : public Trajectory, public testing::WithParamInterface<Sample> {};
INSTANTIATE_TEST_SUITE_P(
    Of, EachSample,
    testing::Values(Sample{"lysozyme", "lysozyme/md.tpr", "lysozyme/frames.xtc", "Backbone"},
                    Sample{"adk", "traj-mdanalysis/adk_oplsaa.tpr", "traj-mdanalysis/adk_oplsaa.xtc",
                           "Backbone"},
                    Sample{"cobrotoxin_xtc", "traj-mdanalysis/cobrotoxin.tpr",
                           "traj-mdanalysis/cobrotoxin.xtc", "Protein-H"},
                    Sample{"cobrotoxin_trr", "traj-mdanalysis/cobrotoxin.tpr",
                           "traj-mdanalysis/cobrotoxin.trr", "C-alpha"},
                    Sample{"dna", "traj-biobb/topology.tpr", "traj-biobb/ref_image.xtc", "DNA"}),
    [](const auto& test) { return test.param.name; });

TEST_P(EachSample, RmsdRmsfAndGyrationAreThoseOfGmx) {
  for (const std::string& group : {GetParam().group, std::string("System")}) {
    SCOPED_TRACE(group);
    use(GetParam().topology, GetParam().trajectory);
    ASSERT_TRUE(exits(0, analyze({"--select", group})));
    gmx("rms", join({group, group}, " "));
    expect_same("out/rmsd.xvg", "rmsd.xvg");
    gmx("gyrate", group);
    expect_same("out/gyration.xvg", "gyrate.xvg");
    // gmx rmsf alone does not make its reference whole. Where that is broken, it gets a gro file that is not;
    // but for the water, whose masses would then be guesses.
    if (group == "System" && is_one_of(GetParam().name, {"adk", "dna"})) continue;
    if (GetParam().name == "adk") {
      const std::string broken = trajectory;
      gmx("trjconv -pbc whole -o whole.trr", "System");
      trajectory = sample("gromacs/traj-mdanalysis/adk_oplsaa.gro");
      gmx("trjconv -pbc whole -o whole.gro", "System");
      topology = "whole.gro";
      ASSERT_TRUE(exits(0, analyze({"-f", broken})));
      trajectory = "whole.trr";
    }
    gmx("rmsf", group);
    expect_same("out/rmsf.xvg", "rmsf.xvg");
  }
}

TEST_P(EachSample, TheRdfIsThatOfGmx) {
  use(GetParam().topology, GetParam().trajectory);
  ASSERT_TRUE(exits(0, analyze({"--rdf", "name OW", "--rmax", "0.8"})));
  gmx("rdf -ref 'name OW' -sel 'name OW' -rmax 0.8", "", "gmx");
  expect_same("out/rdf.xvg", "rdf.xvg", 0.002, 0.01);
  ASSERT_TRUE(exits(0, analyze({"--rdf", "name OW", "--rdf-ref", "atomnr 1 to 60", "--bin", "0.05"})));
  gmx("rdf -ref 'atomnr 1 to 60' -sel 'name OW' -bin 0.05", "", "gmx");
  expect_same("out/rdf.xvg", "rdf.xvg", 0.002, 0.01);
}

TEST_F(Trajectory, AGroFileGivesWhatTheRunInputGivesThoughItHasNoBonds) {
  use("traj-mdanalysis/adk_oplsaa.tpr", "traj-mdanalysis/adk_oplsaa.xtc");
  ASSERT_TRUE(exits(0, analyze({}, "tpr")));
  EXPECT_NEAR(rows_of("tpr/rmsd.xvg").back()[1], 0.1606682, 1e-5);
  topology = sample("gromacs/traj-mdanalysis/adk_oplsaa.gro");
  ASSERT_TRUE(exits(0, analyze()));
  for (const std::string name : {"rmsd.xvg", "rmsf.xvg", "gyration.xvg"}) {
    expect_same("out/" + name, "tpr/" + name, 3e-4);
  }
}

TEST_F(Trajectory, ModelsOfAPdbFileAreFrames) {
  use("pdb-villin/1vii_3frames.pdb", "pdb-villin/1vii_3frames.pdb");
  ASSERT_TRUE(exits(0, analyze()));
  gmx("rms", "Backbone Backbone");
  expect_same("out/rmsd.xvg", "rmsd.xvg", 1e-4, 0, 1);
  gmx("gyrate", "Backbone");
  expect_same("out/gyration.xvg", "gyrate.xvg", 1e-4, 0, 1);
  // The three are the same, which makes gmx rmsf take the root of a rounding error below 0.
  for (const auto& row : rows_of("out/rmsf.xvg")) EXPECT_LT(row.at(1), 1e-6);
}

TEST_F(Trajectory, ReadsEveryPrecisionAndTheSmallestSystems) {
  for (const std::string options : {"-ndec 1 -o t.xtc", "-ndec 5 -o t.xtc", "-ndec 7 -o t.xtc", "-o t.trr"}) {
    use("traj-mdanalysis/cobrotoxin.tpr", "traj-mdanalysis/cobrotoxin.trr");
    gmx("trjconv " + options, "System");
    trajectory = words(options).back();
    ASSERT_TRUE(exits(0, analyze({"--select", "System", "--rmsd"}))) << options;
    gmx("rms", "System System");
    expect_same("out/rmsd.xvg", "rmsd.xvg", 1e-5);
  }
  write("few.ndx", "[ few ]\n1 2 3 4 5 6 7 8 9\n");
  gmx("trjconv -n few.ndx -o few.xtc", "few");
  gmx("trjconv -n few.ndx -o few.gro -dump 0", "few");
  topology = "few.gro";
  trajectory = "few.xtc";
  ASSERT_TRUE(exits(0, analyze({"--select", "all", "--gyration"})));
  gmx("gyrate", "0");
  expect_same("out/gyration.xvg", "gyrate.xvg");
}

TEST_F(Trajectory, TakesIndexGroupsAnotherFitAndAPartOfTheFrames) {
  write("my.ndx", "[ core ]\n5 23 25 27 39 41 43\n[ loop ]\n1000 1001 1002 1003\n");
  ASSERT_TRUE(exits(0, analyze({"-n", "my.ndx", "--select", "loop", "--fit", "core", "--rmsd", "-b", "0.2",
                                "-e", "0.6", "--stride", "5"})));
  gmx("rms -n my.ndx -b 0.199 -e 0.601 -dt 0.2", "core loop");
  expect_same("out/rmsd.xvg", "rmsd.xvg");
}

TEST_F(Trajectory, OnlyASingleWordIsTakenForAGroupsName) {
  for (const char* selection :
       {"C-alpha", "group \"C-alpha\"", "3", "name CA and charge > -1", "name \"CA.*\" and mass > 1.5"}) {
    EXPECT_THAT(analyze({"--select", selection}).out, HasSubstr(", 129 atoms")) << selection;
  }
}

TEST_F(Trajectory, TheMatrixAndItsClustersAreThoseOfGmx) {
  ASSERT_TRUE(exits(0, analyze({"--rmsd-matrix", "--cluster-cutoff", "0.045", "--rmsf"})));
  gmx("rmsf -res", "Backbone");
  expect_same("out/rmsf-residues.xvg", "rmsf.xvg");
  gmx("rms -m -bin matrix.dat", "Backbone Backbone");
  EXPECT_TRUE(exits(0, capture(command({"/usr/bin/python3", "-c",
                                        "import numpy as n; ours = n.load('out/rmsd-matrix.npy'); theirs = "
                                        "n.fromfile('matrix.dat').reshape(20, 20);"
                                        "assert abs(ours - theirs).max() < 1e-5"}))));

  // gmx breaks ties between equals in its own way, and the first cluster has none.
  gmx("cluster -method gromos -cutoff 0.045 -sz sizes.xvg", "Backbone");
  const Strings first = split(split(read("out/clusters.csv"), '\n').at(1), ',');
  EXPECT_EQ(std::stod(first.at(1)), rows_of("sizes.xvg").at(0).at(1));
  gmx("trjconv -pbc whole -o centre.gro -dump " + first.at(4), "Protein");
  topology = "centre.gro";
  trajectory = "out/clusters.pdb";
  ASSERT_TRUE(exits(0, analyze({"--select", "Protein", "--rmsd"}, "centres")));
  EXPECT_LT(rows_of("centres/rmsd.xvg").at(0).at(1), 1e-4);
  EXPECT_GT(rows_of("centres/rmsd.xvg").at(1).at(1), 0.03);
}

TEST_F(Trajectory, TheStrandsOfAHelixAreKeptTogetherUnlessGmxsWayIsAskedFor) {
  use("traj-biobb/topology.tpr", "traj-biobb/ref_image.xtc");
  ASSERT_TRUE(exits(0, analyze({"--select", "DNA", "--join"}, "before")));
  gmx("trjconv -trans 3 3 3 -pbc atom -o moved.trr", "System");
  trajectory = "moved.trr";
  EXPECT_THAT(analyze({"--select", "DNA", "--no-join"}).err, HasSubstr("leave out --no-join"));
  gmx("rms", "DNA DNA");
  expect_same("out/rmsd.xvg", "rmsd.xvg");
  EXPECT_EQ(analyze({"--select", "DNA"}).err, "");
  expect_same("out/rmsd.xvg", "before/rmsd.xvg");
}

TEST_F(Trajectory, NoFileDependsOnTheNumberOfThreads) {
  const std::string frames = read_file(trajectory);
  trajectory = write("long.xtc", frames + frames + frames + frames);
  for (const std::string threads : {"1", "2", "7"}) {
    Strings options = words(
        "--rmsd --rmsf --gyration --rmsd-matrix --pca --dssp --dihedrals --hbonds Protein --all-frames");
    append(options, {"--periodic-distance", "--write", "written.xtc", "--threads", threads});
    ASSERT_TRUE(exits(0, analyze(options, threads)));
    fs::rename(path() / "written.xtc", path() / threads / "written.xtc");
    ASSERT_TRUE(exits(0, analyze({"--rdf", "name OW", "--rmax", "0.5", "--sasa", "Protein", "--contacts",
                                  "Protein", "Ion", "--count", "within 1 of resnr 1", "--threads", threads},
                                 threads + "r")));
    expect_same_files(threads, "1");
    expect_same_files(threads + "r", "1r");
  }
}

TEST_F(Trajectory, TheGpusKernelsGiveWhatTheCpusGive) {
  const Strings work{"--rmsd-matrix", "--rdf",        "name CA",  "--rmax",   "1",
                     "--bin",         "0.01",         "--pca",    "--hbonds", "resnr 1 to 30",
                     "--sasa",        "resnr 1 to 4", "--stride", "4",        "--device"};
  const auto on = [&](const std::string& device) {
    Strings args = work;
    args.push_back(device);
    return analyze(args, device);
  };
  env["MOLRUN_SYSROOT"] = path();
  const Output without = on("hip");
  EXPECT_TRUE(exits(3, without));
  EXPECT_THAT(without.err, AllOf(HasSubstr("no AMD GPU"), HasSubstr("--device cpu")));

  use_gpus(1);
  env["ROCM_PATH"] = build_folder() / "stand-in";
  EXPECT_THAT(on("hip").out, HasSubstr("on GPU stand-in"));
  EXPECT_THAT(on("auto").out, HasSubstr("since a GPU would gain nothing"));
  expect_same("hip/rdf.xvg", "auto/rdf.xvg", 0, 0.01);
  EXPECT_EQ(read("hip/clusters.csv"), read("auto/clusters.csv"));
  EXPECT_EQ(read("hip/hbonds.csv"), read("auto/hbonds.csv"));
  expect_same("hip/sasa.xvg", "auto/sasa.xvg", 0, 0.01);
  expect_same("hip/pca-eigenvalues.xvg", "auto/pca-eigenvalues.xvg", 1e-6);
}

TEST_F(Trajectory, TprFilesUpToTheDefaultImagesReleaseNeedNoContainer) {
  const Strings work{"--select", "Protein", "--fit", "name CA", "--rmsd", "--rmsf", "--gyration"};
  env["MOLRUN_RUNTIME"] = "docker";  // the sandbox has no daemon
  ASSERT_TRUE(exits(0, analyze(work, "old")));
  topology = sample("gromacs/lysozyme/md2026.tpr");
  EXPECT_EQ(analyze(work).err, "");
  for (const std::string name : {"rmsd.xvg", "rmsf-residues.xvg", "gyration.xvg"}) {
    expect_same("out/" + name, "old/" + name, 1e-5);
  }

  use("complex-streamd/md_out.tpr", "complex-streamd/md_out.xtc");  // of 2023.4
  ASSERT_TRUE(exits(0, analyze({"--rmsd"})));
  use_runtime("podman");
  if (cannot_go_on()) return;
  fs::copy(topology, path() / "topol.tpr");
  fs::copy(trajectory, path() / "traj.xtc");
  ASSERT_TRUE(exits(0, molrun({"exec", "gromacs", "--runtime", runtime, "--", "sh", "-c",
                               "echo Backbone Backbone | gmx rms"})));
  expect_same("out/rmsd.xvg", "rmsd.xvg");
}

TEST_F(Trajectory, ARunInputOfANewerGromacsIsReadByAnImageOnce) {
  use_runtime("podman");
  if (cannot_go_on()) return;
  const Strings work{"--select", "Protein", "--fit", "name CA", "--rmsd", "--rmsf", "--gyration"};
  ASSERT_TRUE(exits(0, analyze(work, "old")));
  std::string tpr = read_file(sample("gromacs/lysozyme/md2026.tpr"));
  topology = write("future.tpr", tpr.replace(tpr.find("2026"), 4, "2099"));
  const Output output = analyze(work);
  ASSERT_TRUE(exits(0, output));
  EXPECT_THAT(output.err, HasSubstr("asking the gmx of image gromacs-latest"));
  EXPECT_EQ(analyze(work, "again").err, "");
  for (const std::string name : {"rmsd.xvg", "rmsf-residues.xvg", "gyration.xvg"}) {
    expect_same("out/" + name, "old/" + name, 1e-5);
    EXPECT_EQ(read("again/" + name), read("out/" + name));
  }
  for (const fs::path& entry : matching_paths(path() / "home/cache/topologies/v2/*")) {
    write_file(entry, read_file(entry).replace(1000, 8, 8, 'x'));
  }
  EXPECT_THAT(analyze(work).err, HasSubstr("asking the gmx"));

  for (const auto& [options, complaint] : std::vector<std::pair<Strings, std::string>>{
           {{"--select", "name XX"}, "never matches"},
           {{"--select", "within 1 of resnr 1"}, "not a fixed set"},
           {{"--select", "com of group \"Protein\""}, "not a fixed set"},
           {{"--select", "Bakbone"}, "no such index group"},
           {{"--image", "gromacs@cpu"}, "name the image of the GROMACS that wrote it"}}) {
    const Output refusal = analyze(options);
    EXPECT_TRUE(exits(2, refusal));
    EXPECT_THAT(refusal.err, HasSubstr(complaint));
  }
}

TEST_F(Trajectory, ACutFileGivesItsWholeFramesAndAWarning) {
  trajectory = write("cut.xtc", read_head(trajectory, 500'000));
  const Output output = analyze({"--json"});
  ASSERT_TRUE(exits(0, output));
  EXPECT_THAT(output.err, HasSubstr("is cut short"));
  EXPECT_EQ(Json::parse(output.out)["frames"], 4);
  EXPECT_EQ(rows_of("out/rmsd.xvg").size(), 4U);
  EXPECT_THAT(read("out/report.html"), AllOf(HasSubstr("is cut short"), HasSubstr("data:image/svg+xml")));
}

TEST_F(Trajectory, BadInputIsExplainedAndNothingIsWritten) {
  std::string frames = read_file(trajectory);
  write("noise.xtc", frames.replace(1000, 40, 40, 'x'));
  write("cut.tpr", read_head(topology, 700'000));
  write("text.xtc", "hello\n");
  write("cut.gro", read_head(sample("gromacs/traj-mdanalysis/adk_oplsaa.gro"), 5000));
  write("far.ndx", "[ far ]\n1 999999\n");
  for (const auto& [options, complaint] : std::vector<std::pair<Strings, std::string>>{
           {{"-f", sample("gromacs/traj-mdanalysis/adk_oplsaa.xtc")},
            "it has 47681 atoms, and the topology has 33876"},
           {{"-f", "noise.xtc"}, "noise.xtc: frame 1, at 0 ps"},
           {{"-f", "text.xtc"}, "not a trajectory"},
           {{"-f", "none.xtc"}, "no such file"},
           {{"-s", "cut.tpr"}, "cut short"},
           {{"-s", "cut.gro"}, "GROMACS cannot read it"},
           {{"-s", "text.xtc"}, "not a topology"},
           {{"-n", "far.ndx", "--select", "far"}, "atoms not present"},
           {{"--select", "name XX"}, "the selection 'name XX' has no atom"},
           {{"--select", ""}, "is none"},
           {{"--select", "Bakbone"}, "name or number: 0 System, 1 Protein"},
           {{"--select", "resname and"}, "is not understood"},
           {{"--select", "within 1 of resnr 1"}, "not a fixed set"},
           {{"--select", "com of group \"Protein\""}, "gives centres"},
           {{"--distance", "Protein"}, "takes two selections"},
           {{"--sasa", "Protein", "--sasa", "SOL"}, "given twice"},
           {{"--hbonds", "Backbone"}, "select the hydrogens too"},
           {{"--dssp", "--select", "SOL"}, "no chain of amino acids"},
           {{"--contacts", "Protein", "Ion", "--contact-cutoff", "4.5"}, "give it in nm"},
           {{"--write", "out/x.mp4"}, ".xtc, .trr, .dcd"},
           {{"--write", "noise.xtc", "-f", "noise.xtc"}, "is an input"},
           {{"--gyration", "--select", "x > 100"}, "no atom in any frame"},
           {{"--rdf", "name OW", "--rmax", "3.6"}, "beyond half the box"},
           {{"--rdf", "name OW", "--rmax", "1", "--bin", "2"}, "--bin 2 does not suit"},
           {{"--rmax", "1"}, "add --rdf"},
           {{"--select", "resid 1-10"}, "1 to 10"},
           {{"--rdf", "name OW", "--select", "Protein"}, "use --rdf-ref"},
           {{"--fit", "atomnr 1 2"}, "at least three atoms"},
           {{"--stride", "0"}, "--stride cannot be '0'"},
           {{"-b", "9"}, "no frame lies between"}}) {
    const Output output = analyze(options);
    EXPECT_TRUE(exits(2, output));
    EXPECT_THAT(output.err, AllOf(HasSubstr(complaint), HasSubstr("hint:")));
    EXPECT_FALSE(is_present(path() / "out"));
  }
}

}  // namespace
}  // namespace molrun
