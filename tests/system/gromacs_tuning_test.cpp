// Layouts, tuning and scaling, with real GROMACS.
#include <fmt/format.h>

#include "host/cores.hpp"
#include "store/image_chain.hpp"
#include "system/fixture.hpp"
#include "workloads/gromacs/layout.hpp"

namespace molrun {
namespace {

using Tuned = InPodman;

TEST_F(Tuned, TheWinnerIsMeasuredRememberedAndUsedByASimulation) {
  ASSERT_TRUE(exits(0, molrun({"run", "gromacs-bench", "--tune", "--budget", "0.2", "--steps", "40", "--cpus",
                               "1", "--out", "out"})));
  const Record record = status();
  EXPECT_THAT(text_in(record.metrics, "tuning"), HasSubstr("gain"));
  EXPECT_THAT(step_statuses(), AllOf(HasSubstr("tune-2:succeeded"), Not(HasSubstr("failed"))));
  EXPECT_THAT(read("out/tune/1/md.log"), HasSubstr(" -nt 1"));
  const Output again = molrun({"resume", "out"});
  EXPECT_THAT(again.err, Not(HasSubstr("Try ")));

  const auto simulate = [&](const Strings& more) {
    Strings args{"run", "gromacs-md", "out/water.tpr", "--length", "0.0001", "--cpus", "1"};
    append(args, more);
    return molrun(args).err;
  };
  EXPECT_THAT(simulate({}), HasSubstr(text_in(record.metrics, "layout") + ", as tuned"));
  EXPECT_THAT(simulate({"--image", "gromacs-latest"}),
              AllOf(HasSubstr("Simulate it freely"), Not(HasSubstr("as tuned"))));
}

TEST_F(Tuned, ASweepGivesEfficiencyAPlotAndASizeAndCopiesAddUp) {
  NEED(allowed_cpus().size() >= 2, "two CPUs");
  const Output sweep = molrun({"run", "gromacs-bench", "--steps", "40", "--sweep", "cpus=1,2", "--sweep",
                               "image=gromacs,debian", "--out", "out"});
  EXPECT_TRUE(exits(1, sweep));
  EXPECT_THAT(sweep.out, HasSubstr("image=gromacs is recommended"));
  EXPECT_THAT(read("out/scaling.csv"),
              AllOf(testing::ContainsRegex("1,gromacs,succeeded,[0-9.]+,100,,[0-9.]+\n"),
                    HasSubstr("2,debian,failed,,,,\n")));
  EXPECT_THAT(read("out/report.html"), HasSubstr("alt=\"scaling\""));

  ASSERT_TRUE(
      exits(0, molrun({"run", "gromacs-bench", "--steps", "40", "--copies", "2", "--out", "copies"})));
  double sum = 0;
  for (const std::string& log : {read("copies/mdrun-1/md-1.log"), read("copies/mdrun-1/md-2.log")}) {
    sum += std::stod(log.substr(log.rfind("Performance:") + 12));
  }
  EXPECT_NEAR(number_in(status("copies").metrics, "ns_per_day").value(), sum, 1e-6);
}

TEST_F(Tuned, ABuildThatCannotUseTheGpuFailsTheRun) {
  use_gpus(1);
  const Output output = molrun({"run", "gromacs-bench", "--gpus", "1", "--image", "gromacs@cpu"});
  EXPECT_TRUE(exits(3, output));
  EXPECT_THAT(output.err, HasSubstr("the GPUs would be idle"));
}

// GROMACS computes on the CPU, behind a script that takes the GPU's flags away and adds a GPU to its log.
TEST_F(Tuned, OtherWorkOnTheGpuIsFlagged) {
  NEED(is_installed("gmx"), "GROMACS");
  use_gpus(1);
  const fs::path gmx = write("gmx", R"sh(#!/bin/bash
case $2 in
  --version) gmx "$@" | sed 's/^GPU support:.*/GPU support: HIP/' ;;
  mdrun) gmx "${@/#gpu/cpu}" && sleep 1.5 && { [ -n "$IDLE" ] || echo '1 GPU selected for this run.' >> mdrun-1/md.log; } ;;
  *) gmx "$@" ;;
esac)sh");
  fs::permissions(gmx, fs::perms::owner_all);
  const auto bench = [&](const std::string& out, const std::string& idle) {
    return molrun({"run", "gromacs-bench", "--runtime", "host", "--gmx", gmx, "--gpus", "1", "--steps", "20",
                   "--allow-busy-gpus", "--env", "IDLE=" + idle, "--out", out});
  };
  ASSERT_TRUE(exits(0, bench("out", "")));
  EXPECT_EQ(text_in(status().metrics, "gpus_are") + " " + text_in(status().metrics, "gpus_shared"),
            "cards false");
  EXPECT_THAT(read("out/report.html"), HasSubstr("since the .tpr file has no bonded terms"));
  EXPECT_THAT(bench("idle", "1").err, HasSubstr("it was to use 1 GPU"));
  write("root/sys/class/kfd/kfd/proc/1/vram_0", "1000000");
  EXPECT_THAT(bench("shared", "").out, HasSubstr("other work shared the GPUs"));
}

class EachRelease : public InPodman, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    NEED_SAMPLES();
    InPodman::SetUp();
  }

  Output in_image(const Strings& argv) {
    Strings args{"exec", GetParam(), "--env", "OMP_WAIT_POLICY=passive", "--"};
    append(args, argv);
    return molrun(args);
  }

  RunInput read_input(const std::string& tpr) {
    const Step step = reading_step("read", "gmx", tpr);
    EXPECT_TRUE(exits(0, in_image(step.command.argv)));
    return run_input_of(step.read_result(path()));
  }
};
INSTANTIATE_TEST_SUITE_P(Image, EachRelease, testing::Values("gromacs@cpu", "gromacs-latest"),
                         [](const auto& test) { return replace_all(slug_of(test.param), "-", "_"); });

// With more threads than there are CPUs, and so for one step. Many ranks take long, and get only the longest
// list.
TEST_P(EachRelease, AcceptsEveryLayoutThatTheTunerProposesForCpus) {
  fs::copy(sample("gromacs/lysozyme/md.tpr"), path() / "cube.tpr");
  fs::copy(sample("gromacs/adh/topol.tpr"), path() / "slanted.tpr");
  ASSERT_TRUE(
      exits(0, molrun({"run", "gromacs-bench", "--steps", "1", "--image", GetParam(), "--out", "out"})));
  std::string script;
  int count = 0;
  for (const auto& [tpr, cpus] :
       {std::pair("out/water.tpr", 2), {"out/water.tpr", 6}, {"slanted.tpr", 4}, {"cube.tpr", 8}}) {
    const LayoutRequest wanted{.cpus = cpus,
                               .build = {.gpu_api = GetParam() == "gromacs@cpu" ? "disabled" : "OpenCL"},
                               .input = read_input(tpr)};
    for (const Layout& layout : candidate_layouts(wanted)) {
      if (layout.ranks > 4 && layout.options.contains("-nstlist") && layout.options.at("-nstlist") != "100") {
        continue;
      }
      script += fmt::format(
          "gmx mdrun -s {} -nsteps 0 -noconfout -nobackup -pin off {} >log 2>&1 && echo fine || cat log\n",
          tpr, join(flags_of(layout, wanted), " "));
      ++count;
    }
  }
  EXPECT_GT(count, 50);
  EXPECT_THAT(
      split(trim(in_image({"env", "-u", "OMP_NUM_THREADS", "sh", write("all.sh", script)}).out), '\n'),
      AllOf(testing::Each("fine"), testing::SizeIs(count)));
}

// The CPU stands in for the GPUs: the box is divided by the same rules.
TEST_P(EachRelease, DividesTheBoxAmongTheRanksThatGpusGet) {
  fs::copy(sample("gromacs/lysozyme/md.tpr"), path() / "cube.tpr");
  fs::copy(sample("gromacs/adh/topol.tpr"), path() / "slanted.tpr");
  for (const auto& [tpr, ranks] : {std::pair("slanted.tpr", 8), {"cube.tpr", 16}}) {
    Layout layout =
        choose_layout({.cpus = 16, .gpus = 8, .build = {"2026", "HIP"}, .input = read_input(tpr)});
    EXPECT_EQ(layout.ranks, ranks);
    EXPECT_EQ(layout.options["-pme"], "gpu");
    EXPECT_TRUE(
        exits(0, in_image(words(fmt::format("env OMP_NUM_THREADS=1 gmx mdrun -s {} -nsteps 0 -noconfout -pin "
                                            "off -nb cpu -ntmpi {} -npme 1 -nstlist {}",
                                            tpr, layout.ranks, layout.options["-nstlist"])))));
  }
}

TEST_P(EachRelease, ShowsInItsDumpWhatRulesOutAnOffload) {
  fs::copy(sample("gromacs/pdb-villin/1vii_3frames.pdb"), path() / "v.pdb");
  ASSERT_TRUE(exits(0, in_image({"sh", "-ec",
                                 "sed /ENDMDL/q v.pdb >one.pdb; gmx pdb2gmx -f one.pdb -ff oplsaa -water "
                                 "none -ignh; gmx editconf -f conf.gro -box 6 -o conf.gro;"
                                 "gmx pdb2gmx -f one.pdb -ff oplsaa -water none -ignh -vsite h -p sites.top "
                                 "-o sites.gro; gmx editconf -f sites.gro -box 6 -o sites.gro"})));
  for (const auto& [settings, task, reason] : std::vector<std::array<std::string, 3>>{
           {"constraints = h-bonds", "", ""},
           {"constraints = all-bonds", "-update", "more than the bonds to hydrogen"},
           {"tcoupl = nose-hoover\ntc-grps = System\ntau-t = 1\nref-t = 300", "-update", "Nose-Hoover"},
           {"freezegrps = Backbone\nfreezedim = N Y N", "-update", "frozen"},
           {"acc-grps = Backbone\naccelerate = 0 0.5 0", "-update", "acceleration"},
           {"; sites", "-update", "virtual sites"},
           {"pme-order = 6", "-pme", "order"},
           {"energygrps = Backbone SideChain", "-nb", "energy groups"}}) {
    write("grompp.mdp", "coulombtype = PME\n" + settings + "\n");
    const bool has_sites = settings == "; sites";
    ASSERT_TRUE(exits(
        0, in_image({"gmx", "grompp", "-nobackup", "-maxwarn", "5", "-c",
                     has_sites ? "sites.gro" : "conf.gro", "-p", has_sites ? "sites.top" : "topol.top"})));
    const Obstacles obstacles = read_input("topol.tpr").obstacles;
    EXPECT_EQ(keys_of(obstacles), words(task)) << settings;
    EXPECT_THAT(variable(obstacles, task), HasSubstr(reason));
  }
}

}  // namespace
}  // namespace molrun
