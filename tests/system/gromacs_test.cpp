// gromacs-bench, with real GROMACS.
#include <sched.h>

#include "system/fixture.hpp"

namespace molrun {
namespace {

class Gromacs : public InEachRuntime {
 protected:
  void SetUp() override {
    InEachRuntime::SetUp();
    NEED(runtime != "host" || is_installed("gmx"), "GROMACS");
  }

  [[nodiscard]] Strings bench(const Strings& more) const {
    Strings args{"run", "gromacs-bench", "--out", "out", "--runtime", runtime};
    append(args, more);
    return args;
  }

  // Read without molrun's own parser.
  [[nodiscard]] double logged_speed(const std::string& step) const {
    const std::string log = read("out/" + step + "/md.log");
    return std::stod(log.substr(log.rfind("Performance:") + 12));
  }

  Output gmx(const std::string& script) {
    return molrun({"exec", "gromacs", "--runtime", runtime, "--", "sh", "-ec", script});
  }
};
IN_RUNTIMES(Gromacs, "host", "podman");  // the tests' Docker has no network to build the image with

TEST_P(Gromacs, BenchmarksWaterWithoutAnyInput) {
  const Output output = molrun(bench({"--steps", "120", "--repeats", "3"}));
  ASSERT_TRUE(exits(0, output));
  std::vector speeds{logged_speed("mdrun-1"), logged_speed("mdrun-2"), logged_speed("mdrun-3")};
  std::ranges::sort(speeds);
  const Values metrics = status().metrics;
  EXPECT_EQ(to_number(metrics.at("ns_per_day_min")), speeds[0]);
  EXPECT_EQ(to_number(metrics.at("ns_per_day")), speeds[1]);
  EXPECT_EQ(to_number(metrics.at("ns_per_day_max")), speeds[2]);
  EXPECT_THAT(read("out/mdrun-1/md.log"), HasSubstr("step 30: resetting all time and cycle counters"));
  EXPECT_THAT(output.out, AllOf(HasSubstr(" ns/day (median of 3"), HasSubstr(path() / "out/report.html")));
  EXPECT_THAT(read("out/report.html"), HasSubstr("PME mesh"));
  // The planner knows the size of the box before it is built.
  EXPECT_THAT(molrun({"plan", "gromacs-bench"}).out,
              HasSubstr("for " + to_text(metrics.at("atoms")) + " atoms"));
}

TEST_P(Gromacs, ReportsTheSpeedThatTheLogOfAGivenInputHolds) {
  NEED_SAMPLES();
  ASSERT_TRUE(exits(
      0, molrun(bench({sample("gromacs/adh/topol.tpr"), "--steps", runtime == "podman" ? "200" : "8"}))));
  EXPECT_EQ(to_number(status().metrics.at("ns_per_day")), logged_speed("mdrun-1"));
  EXPECT_EQ(step_statuses(), "version:succeeded read:succeeded mdrun-1:succeeded");
  EXPECT_NEAR(number_in(status().metrics, "start_energy").value(), -1.12e6, 1000);
  EXPECT_THAT(read("out/report.html"), HasSubstr("Published figures for adh"));
}

TEST_P(Gromacs, KeepsToTheAffinityMask) {
  launcher.insert(launcher.begin(), {"taskset", "--cpu-list", std::to_string(::sched_getcpu())});
  ASSERT_TRUE(exits(0, molrun(bench({"--steps", "20"}))));
  EXPECT_THAT(read("out/mdrun-1/md.log"),
              testing::ContainsRegex("Using 1 MPI thread.*Using 1 OpenMP thread"));
}

TEST_P(Gromacs, AMinimisationExitsWithZeroButIsNoBenchmark) {
  write("em.mdp", "integrator = steep\nemtol = 1e6\n");
  ASSERT_TRUE(exits(
      0, gmx("gmx solvate -cs spc216.gro -box 2.5 -o box.gro; gmx pdb2gmx -f box.gro -ff oplsaa -water spce;"
             "gmx grompp -f em.mdp -o em.tpr")));
  const Output output = molrun(bench({"em.tpr"}));
  EXPECT_TRUE(exits(1, output));
  EXPECT_THAT(output.err, HasSubstr("holds no ns/day"));
  EXPECT_EQ(status().steps.back().exit_code, 0);
}

TEST_P(Gromacs, ARunInputThatStartsLateGetsItsTrueSpeed) {
  write("late.mdp", "init-step = 50\ndt = 0.002\n");
  ASSERT_TRUE(exits(0, gmx("gmx solvate -cs spc216.gro -box 2.5 -o box.gro; gmx pdb2gmx -f box.gro -ff "
                           "oplsaa -water spce; gmx grompp -f late.mdp -o late.tpr")));
  ASSERT_TRUE(exits(0, molrun(bench({"late.tpr", "--steps", "200"}))));
  // mdrun has counted 50 too few of the 150 steps.
  EXPECT_NEAR(number_in(status().metrics, "ns_per_day").value() / logged_speed("mdrun-1"), 1.5, 0.05);
}

TEST_P(Gromacs, ItsOwnErrorIsShown) {
  recipe("steps: [{name: a, run: [gmx, mdrun, -s, absent.tpr]}]");
  const Output output = run({"--image", "gromacs"});
  EXPECT_TRUE(exits(1, output));
  EXPECT_THAT(output.err, HasSubstr("File 'absent.tpr' does not exist"));
}

TEST_P(Gromacs, StopsInGoodOrderOnCtrlC) {
  Process process = start(bench({"--steps", "10000000"}));
  ASSERT_TRUE(
      eventually([&] { return contains(read("out/logs/mdrun-1.log"), "step 100") || process.poll(); }));
  process.signal(SIGINT);
  EXPECT_EQ(process.wait(), 130);
  EXPECT_THAT(read("out/mdrun-1/md.log"), HasSubstr("Finished mdrun"));
  EXPECT_THAT(molrun({"analyze", "mdlog", "out/mdrun-1/md.log"}).out, HasSubstr("interrupted"));
  EXPECT_FALSE(status().metrics.contains("ns_per_day"));
  EXPECT_THAT(leftovers(), IsEmpty());
}

TEST_P(Gromacs, ASimulationResumesFromTheCheckpointOfCtrlC) {
  ASSERT_TRUE(exits(0, molrun(bench({"--steps", "1"}))));
  recipe(R"(params: {tpr: {type: file}}
steps:
  - name: md
    run: [sh, -c, 'if [ -e md.cpt ]; then n=1; else n=-1; fi; gmx mdrun -s "$0" -deffnm md -cpi -ntmpi 1 -v -nsteps $n; exit', "{{tpr}}"]
    outputs: [md.gro])");
  Process process = start(
      {"run", "r.yaml", "--tpr", "out/water.tpr", "--out", "md", "--image", "gromacs", "--runtime", runtime});
  ASSERT_TRUE(eventually([&] { return contains(read("md/logs/md.log"), "step 100") || process.poll(); }));
  process.signal(SIGINT);
  EXPECT_EQ(process.wait(), 130);
  ASSERT_TRUE(is_present(path() / "md/md.cpt"));
  EXPECT_TRUE(exits(0, molrun({"resume", "md"})));
  EXPECT_THAT(read("md/md.log"), HasSubstr("Restarting from checkpoint"));
}

TEST_P(Gromacs, SaysSoIfOtherWorkRunsOnItsCpus) {
  const std::string cpu = std::to_string(::sched_getcpu());
  launcher.insert(launcher.begin(), {"taskset", "--cpu-list", cpu});
  ASSERT_TRUE(exits(0, molrun(bench({"--until", "read", "--steps", "600"}))));
  Process rival(command({"taskset", "--cpu-list", cpu, "sh", "-c", "while :; do :; done"}), {});
  const Output output = molrun({"resume", "out"});
  rival.signal(SIGKILL);
  rival.wait();
  EXPECT_THAT(output.out, testing::ContainsRegex("ns/day; other work took [0-9.]+ CPUs from it"));
  EXPECT_EQ(text_in(status().metrics, "cpus_shared"), "true");
  // Its own work does not count.
  EXPECT_LT(number_in(status().metrics, other_load_metric), 0.95);
}

TEST_P(Gromacs, ABuildForMpiGetsTheRecipesVariablesInEveryStep) {
  ASSERT_TRUE(exits(0, molrun(bench({"--gmx", "gmx_mpi", "--steps", "20", "--cpus", "1"}))));
  EXPECT_THAT(read("out/mdrun-1/md.log"), HasSubstr("Using 1 MPI process"));
  EXPECT_EQ(status().image.variant, runtime == "host" ? "" : "cpu");
}

using DefaultImage = InPodman;

TEST_F(DefaultImage, HasTheBuildForThisProcessorAndDebiansServesForOtherPrograms) {
  ASSERT_TRUE(exits(0, molrun({"run", "gromacs-bench", "--steps", "20", "--out", "out"})));
  EXPECT_EQ(status().image.variant, "cpu-2026");
  if (contains(read_file("/proc/cpuinfo"), " avx2 ")) {
    EXPECT_EQ(text_in(status().metrics, "simd"), "AVX2_256");
  }
  ASSERT_TRUE(exits(0, molrun({"exec", "gromacs", "--", "sh", "-c", "gmx_d --version"})));
  EXPECT_THAT(molrun({"reproduce", "out", "--plan"}).out, HasSubstr("image gromacs@cpu-2026,"));
  EXPECT_THAT(molrun({"reproduce", "out", "--plan", "--set", "gmx=gmx_d"}).out,
              HasSubstr("image gromacs@cpu,"));
}

TEST_F(DefaultImage, IsMadeForApptainerWithoutPodmanOrAMicromambaOfTheUsers) {
  use_runtime("apptainer");
  if (cannot_go_on()) return;
  fs::remove(path() / "home/images");
  for (const char* program : {"podman", "docker", "micromamba"}) {
    fs::permissions(write(fs::path("broken") / program, "#!/bin/sh\nexit 1\n"), fs::perms::owner_all);
  }
  env["PATH"] = (path() / "broken:").string() + variable(own_environment(), "PATH");
  ASSERT_TRUE(
      exits(0, molrun({"run", "gromacs-bench", "--steps", "20", "--runtime", runtime, "--out", "out"})));
  EXPECT_THAT(text_in(status().metrics, "gromacs_version"), testing::StartsWith("2026"));
}

}  // namespace
}  // namespace molrun
