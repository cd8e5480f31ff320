// gromacs-md, with real GROMACS in a real container.
#include <set>

#include "analysis/statistics.hpp"
#include "execution/run_folder.hpp"
#include "host/processes.hpp"
#include "runtimes/runtime.hpp"
#include "support/json.hpp"
#include "system/browser_fixture.hpp"

namespace molrun {
namespace {

class Simulation : public InPodman {
 protected:
  void SetUp() override {
    NEED_SAMPLES();
    InPodman::SetUp();
  }

  // With one thread that may move. A lease of one CPU would put all tests that run at once on the first.
  static Strings md(const std::string& input, const Strings& more) {
    Strings args{"run", "gromacs-md", input, "--runtime", "podman", "--out",
                 "out", "--ranks",    "1",   "--threads", "1"};
    append(args, more);
    return args;
  }

  void expect_sound_report() {
    const Values metrics = status().metrics;
    // A few ps are about one sample of a temperature that varies by 2 to 3 K.
    EXPECT_NEAR(number_in(metrics, "temperature").value(), 300, 10);
    EXPECT_NEAR(number_in(metrics, "density").value(), 1020, 40);
    EXPECT_LT(number_in(metrics, "rmsd_last"), 0.3);
    for (const std::string plot : {"potential", "temperature", "density", "rmsd", "rmsf"}) {
      EXPECT_THAT(read("out/report.html"), HasSubstr("alt=\"" + plot + "\""));
    }
  }

  // Water that writes a frame every 0.1 ps, without end.
  void make_run_input() {
    write("w.mdp", R"(nsteps = -1
dt = 0.002
nstxout-compressed = 50
nstenergy = 100
coulombtype = PME
tcoupl = v-rescale
tc-grps = System
tau-t = 0.1
ref-t = 300
gen-vel = yes
gen-seed = 1
ld-seed = 1
)");
    write("em.mdp", "integrator = steep\nnsteps = 300\n");  // a fresh box has clashes across its faces
    const std::string script =
        "gmx solvate -cs spc216.gro -box 2.6 -o w.gro; gmx pdb2gmx -f w.gro -ff oplsaa -water spce;"
        "gmx grompp -f em.mdp -o em.tpr; gmx mdrun -deffnm em -ntmpi 1; gmx grompp -f w.mdp -c em.gro -o "
        "w.tpr";
    ASSERT_TRUE(exits(0, molrun({"exec", "gromacs", "--", "sh", "-ec", script})));
  }

  // As GROMACS itself reads them.
  void expect_every_frame_once(int frames) {
    const Output dump = molrun({"exec", "gromacs", "--", "sh", "-c",
                                R"(gmx dump -f out/md/md.xtc | sed -nE 's/.*step= *([0-9]+).*/\1/p')"});
    Strings steps;
    for (int frame = 0; frame < frames; ++frame) steps.push_back(std::to_string(50 * frame));
    EXPECT_EQ(words(dump.out), steps);
    EXPECT_THAT(read("out/md/md.log"), HasSubstr("Restarting from checkpoint"));
  }
};

TEST_F(Simulation, LysozymeGoesFromItsPdbFileToAReport) {
  ASSERT_TRUE(exits(
      0, molrun(md(sample("gromacs/lysozyme/1aki.pdb"), {"--equilibration", "2", "--length", "0.002"}))));
  expect_sound_report();
  EXPECT_THAT(read("out/report.html"), HasSubstr("crystal water is left out"));
}

TEST_F(Simulation, SoDoesVillinAndItsRunInputServesAgain) {
  ASSERT_TRUE(exits(0, molrun(md(sample("gromacs/pdb-villin/1vii_3frames.pdb"),
                                 {"--equilibration", "2", "--length", "0.004"}))));
  expect_sound_report();
  EXPECT_EQ(number_in(status().metrics, "frames"), 101);
  ASSERT_TRUE(exits(0, molrun({"run", "gromacs-md", "out:tpr", "--length", "0.0002", "--out", "again"})));
  EXPECT_EQ(number_in(status("again").metrics, "frames"), 6);
}

TEST_F(Simulation, CanBeAStepThatTakesTheOutputOfAnother) {
  write("fetch.yaml", R"(format: 1
name: fetch
image: debian
params: {from: {type: file}}
steps: [{name: copy, run: [cp, "{{from}}", model.pdb]}]
outputs: {model: model.pdb})");
  recipe(R"(params: {pdb: {type: file}}
steps:
  - {name: fetch, recipe: fetch.yaml, with: {from: "{{pdb}}"}}
  - name: md
    recipe: gromacs-md
    with: {structure: "{{steps.fetch.outputs.model}}", equilibration: 0.02, length: 0.0002, ranks: 1, threads: 1}
outputs: {frames: "{{steps.md.outputs.trajectory}}"})");
  ASSERT_TRUE(exits(0, run({"--pdb", sample("gromacs/pdb-villin/1vii_3frames.pdb")})));
  EXPECT_EQ(status().named_outputs.at("frames"), "md/md/md.xtc");
  EXPECT_EQ(number_in(status().metrics, "length_ns"), 0.0002);
  EXPECT_THAT(molrun({"plan", "gromacs-md", "out/fetch"}).out, HasSubstr("out/fetch/model.pdb"));
}

TEST_F(Simulation, AWarningOfGromppStopsItUnlessItIsAllowed) {
  write("own.mdp",
        "nsteps = 10\nconstraints = h-bonds\ncontinuation = yes\nnstenergy = 100\nno-such-setting = 1\n");
  Strings args = md(sample("gromacs/pdb-villin/1vii_3frames.pdb"),
                    {"--equilibration", "0.02", "--mdp", "own.mdp", "--margin", "1.1"});
  const Output output = molrun(args);
  EXPECT_TRUE(exits(1, output));
  EXPECT_THAT(output.err, AllOf(HasSubstr("step 'md-input' failed"), HasSubstr("--allow-warnings")));
  write("own.mdp",
        "nsteps = 10\nconstraints = h-bonds\ncontinuation = yes\nnstxout-compressed = 5\ncompressed-x-grps = "
        "Protein\n");
  for (const char* file : {"out/nvt/nvt.xtc", "out/npt/npt.log"}) fs::remove(path() / file);
  ASSERT_TRUE(exits(0, molrun({"resume", "out"})));
  const Record record = status();
  EXPECT_EQ(number_in(record.metrics, "frames"), 3);
  EXPECT_EQ(find_named(record.steps, "npt")->attempt, 1);
}

TEST_F(Simulation, ChainsThatADisulfideJoinsAreOneMolecule) {
  ASSERT_TRUE(exits(
      0,
      capture(command(
          {"sh", "-c",
           R"(sed -E '/^ATOM.* A  4[0-4] /d; /^ATOM.* A( 1..|  4[5-9]|  [5-9].) /s/ A / B /' "$0" >two.pdb)",
           sample("gromacs/lysozyme/1aki.pdb")}))));
  ASSERT_TRUE(exits(0, molrun(md("two.pdb", {"--until", "topology"}))));
  EXPECT_THAT(read("out/system/protein.gro"), Not(testing::ContainsRegex("CYS +HG")));
}

TEST_F(Simulation, OneThatIsExtendedTwiceHasEachFrameOnce) {
  make_run_input();
  ASSERT_TRUE(exits(0, molrun(md("w.tpr", {"--length", "0.001"}))));
  EXPECT_THAT(molrun({"extend", "out", "--length", "0.001"}).err, HasSubstr("to add 0.001 ns, give 0.002"));
  write("w.tpr", "a later experiment");
  for (const char* length : {"0.002", "0.003"}) {
    ASSERT_TRUE(exits(0, molrun({"extend", "out", "--length", length})));
  }
  expect_every_frame_once(31);
  EXPECT_EQ(number_in(status().metrics, "length_ns"), 0.003);
  ASSERT_TRUE(exits(0, molrun({"resume", "out"})));
  const Record record = status();
  EXPECT_EQ(find_named(record.steps, "md")->attempt, 3);
}

TEST_F(Simulation, ReplicasSurviveAKillAndAreAveragedAndExtendedTogether) {
  Process process = start(
      md(sample("faults/capped.pdb"), {"--replicas", "3", "--equilibration", "0.1", "--length", "0.0002"}));
  ASSERT_TRUE(wait_for_file(process, "out/points/1/nvt/nvt.tpr"));
  process.signal(SIGKILL);
  process.wait();
  ASSERT_TRUE(eventually([&] { return status("out/points/1").status != Status::running; }));
  ASSERT_TRUE(exits(0, molrun({"resume", "out"})));
  ASSERT_TRUE(exits(0, molrun({"extend", "out", "--length", "0.0004"})));
  const Record record = status();
  std::vector<double> rmsds;
  for (const auto& point : record.points) rmsds.push_back(number_in(point.metrics, "rmsd_last").value());
  EXPECT_EQ(std::set(rmsds.begin(), rmsds.end()).size(), 3U);
  EXPECT_NEAR(number_in(record.metrics, "rmsd_last").value(), mean_of(rmsds), 1e-6);
  EXPECT_NEAR(number_in(record.metrics, "rmsd_last_error").value(), standard_error_of(rmsds), 1e-6);
  EXPECT_TRUE(record.metrics.contains("sasa_mean_error"));
  const Output analysis = molrun({"analyze", "trajectory", "out/points/2", "--json"});
  EXPECT_NEAR(Json::parse(analysis.out)["rmsd_last"], rmsds.at(2), 1e-3);
  EXPECT_EQ(Json::parse(molrun({"analyze", "energy", "out/points/2", "--json"}).out)["frames"], 21);
  EXPECT_EQ(number_in(record.metrics, "frames"), 21);

  EXPECT_THAT(
      molrun({"report", "out"}).out,
      AllOf(HasSubstr("equilibrated for 0.1 ps at 300 K, by velocity rescaling (Bussi et al., 2007) with τ = "
                      "0.1 ps, and at constant volume, with position restraints"),
            HasSubstr("with bonds to hydrogen constrained"), HasSubstr("production run lasted 0.4 ps"),
            HasSubstr("for 3 independent replicas"), HasSubstr("@article{bussi2007,")));
  NEED_3D();
  for (const int width : {1200, phone_width}) {
    const Json page = look_at(*this, "out/report.html", R"js(
      const overlay = $$("section").find((part) => part.textContent.includes("laid over each other")).querySelector("img");
      return { titles: $$("h2").slice(0, 3).map((title) => title.textContent), first: overlay.alt, atoms: $(".view").model.selectedAtoms({}).length,
               legend: atob(overlay.src.split(",")[1]).match(/seed=\d/g).sort(), findings: $("header").textContent };)js",
                              width);
    EXPECT_EQ(page["titles"], Json({"Film (seed=1)", "Changes to the structure (seed=1)",
                                    "The replicas laid over each other"}));
    EXPECT_EQ(page["first"], "rmsd");
    EXPECT_EQ(page["legend"], Json({"seed=1", "seed=2", "seed=3"}));
    EXPECT_GT(page["atoms"], 5);
    EXPECT_THAT(page["findings"], HasSubstr("0.4 ps is too short to tell"));
  }
}

TEST_F(Simulation, WhileItRunsStatusTellsTheTimeLeftAndReportShowsTheResultsSoFar) {
  Process process = start(md(sample("faults/capped.pdb"), {"--equilibration", "0.1", "--length", "0.05"}));
  ASSERT_TRUE(eventually([&] {
    const auto progress = is_present(path() / "out/md/md.xtc") ? status().progress : std::nullopt;
    return (progress && progress->seconds_left > 0 &&
            contains(molrun({"report", "out"}).out, "RMSD so far")) ||
           process.poll();
  }));
  EXPECT_THAT(molrun({"status", "out"}).out,
              testing::ContainsRegex(R"(step [0-9]+ of [0-9]+ \(md\) is [0-9]+% done; about .* left)"));
  EXPECT_THAT(read("out/report.html"),
              AllOf(HasSubstr("Energies so far, in md"), HasSubstr("alt=\"rmsd\""),
                    HasSubstr("as far as the run has come"), Not(HasSubstr("production run lasted"))));
  EXPECT_THAT(molrun({"export", "out"}).err, HasSubstr("still going"));
  EXPECT_TRUE(exits(0, molrun({"cancel", "out"})));
  process.wait();
  EXPECT_FALSE(status().progress);
}

TEST_F(Simulation, OneThatIsKilledMidwayLosesAndDoublesNoFrame) {
  make_run_input();
  EXPECT_THAT(molrun({"run", "gromacs-md", "w.tpr"}).err, HasSubstr("has no end"));
  Process process = start(md("w.tpr", {"--length", "0.012", "--", "-cpt", "0.02"}));
  ASSERT_TRUE(wait_for_file(process, "out/md/md.cpt"));
  const std::int64_t saved = bytes_in(path() / "out/md/md.xtc");
  ASSERT_TRUE(eventually([&] { return bytes_in(path() / "out/md/md.xtc") > saved || process.poll(); }));
  const int supervisor = child_of(process.pid());
  const std::vector<int> pids =
      marked_processes(step_variable, RunFolder(path() / "out").last_attempt("md").value().start().mark);
  process.signal(SIGKILL);
  ::kill(supervisor, SIGKILL);
  for (const int pid : pids) ::kill(pid, SIGKILL);
  process.wait();
  ASSERT_FALSE(is_present(path() / "out/md/md.gro"));
  ASSERT_TRUE(exits(0, molrun({"resume", "out"})));
  expect_every_frame_once(121);
}

TEST_F(Simulation, OneWhoseCheckpointIsCutShortResumesFromTheOneBefore) {
  make_run_input();
  Process process = start(md("w.tpr", {"--length", "0.012", "--", "-cpt", "0.01"}));
  ASSERT_TRUE(wait_for_file(process, "out/md/md_prev.cpt"));
  ASSERT_TRUE(exits(0, molrun({"cancel", "out"})));
  process.wait();
  fs::resize_file(path() / "out/md/md.cpt", 5000);
  const Output resumed = molrun({"resume", "out"});
  ASSERT_TRUE(exits(0, resumed));
  EXPECT_THAT(resumed.err, HasSubstr("md/md.cpt is cut short, so the step resumes from md/md_prev.cpt"));
  expect_every_frame_once(121);
}

// Its length is set by this machine's speed, so that it needs more than one job on any.
TEST_F(Simulation, OneThatSlurmsTimeLimitCutsQueuesItselfUntilItIsDone) {
  make_run_input();
  ASSERT_TRUE(exits(
      0, molrun({"run", "gromacs-bench", "w.tpr", "--steps", "1500", "--cpus", "1", "--out", "speed"})));
  const auto frames =
      static_cast<int>(number_in(status("speed").metrics, "ns_per_day").value() * 10'000 * 100 / 86'400);
  use_cluster();
  if (cannot_go_on()) return;
  ASSERT_TRUE(exits(0, molrun(md("w.tpr", {"--site", "slurm", "--cpus", "1", "--time", "1", "--length",
                                           to_text(frames / 10'000.0)}))));
  EXPECT_GE(status().jobs.at(0).requeues, 1);
  expect_every_frame_once(frames + 1);
}

TEST_F(Simulation, ReplicasUnderSlurmsTimeLimitQueueThemselvesUntilTheyAreDone) {
  const Strings quick{"--equilibration", "0.1", "--cpus", "1", "--margin", "1.1"};
  Strings args = md(sample("faults/capped.pdb"), quick);
  append(args, {"--length", "0.001", "--out", "speed"});
  ASSERT_TRUE(exits(0, molrun(args)));
  const double minute_ns = number_in(status("speed").metrics, "ns_per_day").value() / 1440;
  use_cluster();
  if (cannot_go_on()) return;
  args = md(sample("faults/capped.pdb"), quick);
  append(args, {"--site", "slurm", "--time", "1", "--replicas", "3", "--length",
                to_text(std::ceil(minute_ns * 1000) / 1000)});
  ASSERT_TRUE(exits(0, molrun(args)));
  const Record record = status();
  EXPECT_EQ(number_in(record.metrics, "replicas"), 3);
  EXPECT_FALSE(record.metrics.contains("frames_error")) << "each has the same number of frames";
  EXPECT_THAT(read("out/points/0/md/md.log"), HasSubstr("Restarting from checkpoint"));
}

}  // namespace
}  // namespace molrun
