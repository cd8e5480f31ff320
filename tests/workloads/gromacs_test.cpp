#include "helpers/testing.hpp"
#include "plan/plan.hpp"
#include "workloads/gromacs/bench_results.hpp"
#include "workloads/gromacs/layout.hpp"
#include "workloads/workloads.hpp"

namespace molrun {
namespace {

// mdrun's own rule.
bool is_legal(int ranks) {
  int largest = 1;
  for (int factor = 2, rest = ranks; rest > 1; ++factor) {
    for (; rest % factor == 0; rest /= factor) largest = factor;
  }
  return largest <= 7 || largest * largest * largest <= ranks * ranks;
}

TEST(Layout, IsLegalAndLeavesFewCpusIdleOnAnyMachine) {
  for (int cpus = 1; cpus <= 512; ++cpus) {
    const auto [ranks, threads] = choose_layout({.cpus = cpus, .atoms = 2'000'000});
    EXPECT_TRUE(is_legal(ranks)) << cpus;
    EXPECT_LE(threads, 16) << cpus;
    EXPECT_LE(ranks * threads, cpus);
    EXPECT_GE(ranks * threads, cpus * 0.9) << cpus;
  }
}

TEST(Layout, SmallSystemsGetFewRanks) {
  EXPECT_EQ(choose_layout({.cpus = 128, .atoms = 100'000}), (Layout{32, 4}));
  EXPECT_EQ(choose_layout({.cpus = 128, .atoms = 6495}), (Layout{2, 64}));
  EXPECT_EQ(choose_layout({.cpus = 128, .atoms = 300}), (Layout{1, 64}));
}

TEST(Layout, FillsInWhatTheUserLeftOpen) {
  EXPECT_EQ(choose_layout({.cpus = 8, .atoms = 100'000, .ranks = 2}), (Layout{2, 4}));
  EXPECT_EQ(choose_layout({.cpus = 8, .atoms = 100'000, .threads = 1}), (Layout{8, 1}));
  EXPECT_THAT(complaint_of([] { choose_layout({.cpus = 8, .ranks = 3, .threads = 3}); }),
              HasSubstr("only 8 CPUs"));
}

Task bench_task(const std::map<std::string, std::string>& params, int usable_cpus) {
  const World world{{}, Catalog({source_folder()}), built_in_workloads()};
  const Recipe recipe = world.catalog.recipe("gromacs-bench");
  Task task =
      survey({.recipe = recipe.source, .params = params, .runtime = "host"}, recipe, "/runs/r", world);
  task.facts.machine = {.cpus = 8, .usable_cpus = usable_cpus};
  return task;
}

std::string mdrun_line(const Task& task) { return join(make_plan(task).steps.back().command.argv, " "); }

TEST(Bench, PinsOnlyWhenItHasTheWholeMachine) {
  EXPECT_THAT(mdrun_line(bench_task({}, 8)), HasSubstr("-ntmpi 1 -ntomp 8 -pin on"));
  EXPECT_THAT(mdrun_line(bench_task({}, 3)), HasSubstr("-ntmpi 1 -ntomp 3 -pin off"));
}

TEST(Bench, GivesNoRankCountToALibraryMpiBuild) {
  Task task = bench_task({}, 8);
  task.facts.results["version"] = {{"mpi_library", std::string("MPI")}};
  EXPECT_THAT(mdrun_line(task), AllOf(Not(HasSubstr("-ntmpi")), HasSubstr("-ntomp 8")));
}

TEST(Bench, TakesTheUsersThreadVariableOrRefusesIt) {
  Task task = bench_task({}, 8);
  task.request.env["OMP_NUM_THREADS"] = "3";
  EXPECT_THAT(mdrun_line(task), HasSubstr("-ntomp 3"));
  task.request.params["threads"] = "2";
  EXPECT_THAT(complaint_of([&] { mdrun_line(task); }), HasSubstr("OMP_NUM_THREADS=3 does not fit"));
}

TEST(Bench, RefusesARunInputFromANewerRelease) {
  NEED_SAMPLES();
  Task task = bench_task({{"tpr", sample("gromacs/lysozyme/md2026.tpr")}}, 8);
  task.facts.results["version"] = {{"gromacs_version", std::string("2026.0")}};
  EXPECT_THAT(mdrun_line(task), HasSubstr("md2026.tpr"));
  task.facts.results["version"] = {{"gromacs_version", std::string("2022.5-Debian")}};
  EXPECT_THAT(complaint_of([&] { mdrun_line(task); }), HasSubstr("GROMACS 2022.5-Debian cannot read it"));
}

TEST(Bench, LeavesOutAQuarterUnlessTold) {
  EXPECT_THAT(mdrun_line(bench_task({{"steps", "200"}}, 8)), HasSubstr("-nsteps 200 -resetstep 50"));
  EXPECT_THAT(mdrun_line(bench_task({{"warmup", "0"}}, 8)), Not(HasSubstr("-resetstep")));
  EXPECT_THAT(complaint_of([] {
                mdrun_line(bench_task({{"steps", "9"}, {"warmup", "9"}}, 8));
              }),
              HasSubstr("none of the 9 steps"));
}

TEST(Bench, RepeatsGiveAMedianAndASpread) {
  Work work;
  summarise_timings(
      {{{"ns_per_day", 10.1}}, {{"ns_per_day", 30.0}}, {{"ns_per_day", 9.0}}, {{"ns_per_day", 10.202}}},
      work);
  EXPECT_EQ(work.headline, "10.151 ns/day (median of 4, from 9 to 30)");
  EXPECT_EQ(to_number(work.metrics.at("ns_per_day_spread_percent")), 206.9);
}

}  // namespace
}  // namespace molrun
