#include "execution/executor.hpp"
#include "execution/reuse.hpp"
#include "helpers/testing.hpp"
#include "plan/plan.hpp"
#include "plan/sweep.hpp"
#include "workloads/gromacs/bench_results.hpp"
#include "workloads/gromacs/md_operand.hpp"
#include "workloads/workloads.hpp"

namespace molrun {
namespace {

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
  Task task = bench_task({}, 3);
  task.facts.results["version"] = {{"gromacs_version", std::string("2026.3")}};
  EXPECT_THAT(mdrun_line(task), HasSubstr("-pin inherit"));
  task.facts.machine.usable_cpus = 8;
  EXPECT_THAT(mdrun_line(task), HasSubstr("-pin inherit")) << "the same at every size";
}

TEST(Bench, TakesAnyOptionOfMdrunsOnce) {
  Task task = bench_task({}, 8);
  task.request.args = words("-ntmpi 2 -tunepme -pin off -dlb no -nstlist 40");
  EXPECT_THAT(mdrun_line(task),
              AllOf(testing::EndsWith("-ntmpi 2 -ntomp 4 -nstlist 40 -tunepme -pin off -dlb no"),
                    Not(HasSubstr("-notunepme"))));
  task.request.args = words("-nsteps 5");
  EXPECT_THAT(complaint_of([&] { mdrun_line(task); }), HasSubstr("molrun sets mdrun's -nsteps itself"));
}

TEST(Bench, HasAmdsSettingsAsAPresetAndGivesEachCopyItsGpu) {
  Task task = bench_task({{"preset", "amd"}}, 8);
  task.execution.lease_request.gpus = 2;
  task.facts.results["version"] = {{"gpu_support", std::string("HIP")}};
  EXPECT_THAT(mdrun_line(task),
              AllOf(HasSubstr("-nsteps 100000 -resetstep 90000"), Not(HasSubstr("-notunepme")),
                    HasSubstr("-ntmpi 2 -ntomp 4 -bonded gpu -nb gpu -npme 1 -nstlist 200 -pme gpu")));
  task.request.params["copies"] = "4";
  EXPECT_THAT(make_plan(task).steps.back().command.argv.back(), HasSubstr("-gpu_id 1, -pin on -pinoffset 6"));
  task.request.params["copies"] = "3";
  EXPECT_THAT(complaint_of([&] { mdrun_line(task); }), HasSubstr("--copies 3 cannot share"));
}

TEST(Bench, ATimingCountsOnlyWithItsGpusAndTheRightPhysics) {
  NEED_SAMPLES();
  const fs::path folder = sample("gromacs/logs-archer");
  const auto complaint = [&](const char* stem, const TimingRules& rules) {
    return complaint_of([&] { read_timing(folder, {stem}, rules); });
  };
  const char* on_two = "benchmark_1nodes2rankspn2gpus_201808301053";
  const double energy =
      number_in(read_timing(folder, {on_two}, {.gpus = 2, .has_warmup = false}), "start_energy").value();
  EXPECT_LT(energy, 0);
  EXPECT_THAT(complaint(on_two, {.gpus = 4}), HasSubstr("was to use 4 GPUs"));
  EXPECT_THAT(complaint("benchmark_1nodes32tasks1threads_201810030927", {.gpus = 1}), HasSubstr("shows 0"));
  EXPECT_THAT(complaint(on_two, {.has_warmup = false, .start_energy = energy * 1.002}),
              HasSubstr("computes wrong forces"));

  Scratch scratch;
  std::string log = read_file(folder / (on_two + std::string(".log")));
  scratch.write("md.log", log.replace(log.find('\n', log.find("Kinetic En.")) + 1, 15, "           -nan"));
  EXPECT_THAT(complaint_of([&] { read_timing(scratch.path(), {"md"}, {}); }), HasSubstr("blew up"));
  scratch.write("md.log", log + "Restarting from checkpoint\n");
  EXPECT_THAT(complaint_of([&] { read_timing(scratch.path(), {"md"}, {}); }), HasSubstr("blew up"))
      << "also once it was continued";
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

TEST(MdPlan, StaysTheSameWithAnotherNumberOfGpus) {
  const World world{{}, Catalog({source_folder()}), built_in_workloads()};
  const Recipe recipe = world.catalog.recipe("gromacs-md");
  Task task = survey({.recipe = recipe.source, .runtime = "host"}, recipe, "/runs/r", world);
  task.facts.machine.usable_cpus = 8;
  task.facts.results["version"] = {{"gpu_support", std::string("HIP")}};
  const auto dependencies = [&](int gpus) {
    task.execution.lease_request.gpus = gpus;
    const Plan plan = make_plan(task);
    FinishedSteps done;
    std::vector<Dependencies> all;
    for (const Step& step : plan.steps) {
      all.push_back(dependencies_of(step, done, task, {}));
      done[step.name] = {"1", step.outputs};
    }
    return all;
  };
  EXPECT_EQ(dependencies(0), dependencies(2));
}

TEST(MdPlan, HasEveryOptionOfThePreparation) {
  const Catalog catalog({source_folder()});
  const Recipe md = catalog.recipe("gromacs-md");
  for (const Param& param : catalog.recipe("gromacs-prepare").params) {
    const Param* own = find_named(md.params, param.name);
    ASSERT_NE(own, nullptr) << param.name;
    EXPECT_EQ(std::tie(own->type, own->default_text, own->choices, own->min, own->max, own->is_list),
              std::tie(param.type, param.default_text, param.choices, param.min, param.max, param.is_list))
        << param.name;
  }
}

TEST(MdPlan, ReplicasShareTheGpus) {
  const auto gpus_of_each = [](int gpus, int replicas) {
    Request request{.params = {{"replicas", std::to_string(replicas)}, {"seed", "5"}}, .gpus = gpus};
    read_md_operands({"a.pdb"}, request);
    const Request last = at_point(request, Catalog({source_folder()}).recipe("gromacs-md"), replicas - 1);
    EXPECT_EQ(last.params.at("seed"), std::to_string(4 + replicas));
    return last.gpus;
  };
  EXPECT_EQ(gpus_of_each(8, 3), 2);
  EXPECT_EQ(gpus_of_each(2, 8), 1);
  EXPECT_EQ(gpus_of_each(0, 2), 0);
}

TEST(Bench, RepeatsGiveAMedianAndASpread) {
  Work work;
  summarise_timings(
      {{{"ns_per_day", 10.1}}, {{"ns_per_day", 30.0}}, {{"ns_per_day", 9.0}}, {{"ns_per_day", 10.202}}},
      work);
  EXPECT_EQ(work.headline, "10.151 ns/day (median of 4, from 9 to 30)");
  EXPECT_EQ(to_number(work.metrics.at("ns_per_day_spread_percent")), 206.9);
}

Task survey_in_podman(Request request, const std::string& recipe_name = "gromacs-bench") {
  const World world{{}, Catalog({source_folder()}), built_in_workloads()};
  const Recipe recipe = world.catalog.recipe(recipe_name);
  request.recipe = recipe.source;
  request.runtime = "podman";
  return survey(request, recipe, "/runs/r", world);
}

TEST(Bench, GetsTheFastBuildUnlessItNeedsAProgramOfDebians) {
  const auto variant = [](const Request& request) {
    return survey_in_podman(request).execution.image.front().image.variant;
  };
  EXPECT_EQ(variant({}), "cpu-2026");
  EXPECT_EQ(survey_in_podman({}, "gromacs-md").execution.image.front().image.variant, "cpu-2026");
  EXPECT_EQ(variant({.image = "gromacs@cpu"}), "cpu");
  EXPECT_EQ(variant({.preferred_variants = Strings{}}), "cpu") << "the run began when none was preferred";
  EXPECT_EQ(variant({.params = {{"gmx", "/usr/bin/gmx"}}}), "cpu");
  EXPECT_EQ(variant({.params = {{"gmx", "/usr/bin/gmx_d"}}}), "cpu");
  EXPECT_EQ(variant({.params = {{"gmx", "gmx_dev"}}}), "cpu-2026");
  EXPECT_EQ(variant({.nodes = 2}), "cpu");
  // Or a scaling study would compare two builds.
  EXPECT_EQ(variant({.sweep = {{"nodes", {"1", "2"}}}}), "cpu");
  EXPECT_EQ(variant({.sweep = {{"gmx", {"gmx", "gmx_mpi"}}}}), "cpu");

  const Task sweep = survey_in_podman({.sweep = {{"image", {"gromacs@cpu", "gromacs"}}}});
  EXPECT_EQ(variant(at_point(sweep.asked, sweep.recipe, 1)), "cpu-2026");

  Scratch folder;
  folder.write("run.sh", "#!/bin/sh\nversion=$(gmx_d --version)\n");
  const fs::path file = folder.write(
      "r.yaml", "format: 1\nname: r\nimage: gromacs\nfiles: [run.sh]\nsteps: [{name: a, run: [sh, run.sh]}]");
  EXPECT_EQ(survey_in_podman({}, file).execution.image.front().image.variant, "cpu");
}

TEST(Bench, TheRecipesVariablesReachTheWorkloadsStepsAndTheUsersWin) {
  Scratch folder;
  const fs::path file = folder.write("r.yaml", R"(format: 1
name: r
image: gromacs
uses: gromacs-bench
params: {label: {default: first}}
env: {LABEL: "{{label}}", OWN: recipe, OMP_NUM_THREADS: 999})");
  const auto dependencies_with = [&](const std::string& label) {
    const Task task = survey_in_podman({.params = {{"label", label}}, .env = {{"OWN", "user"}}}, file);
    const Plan plan = make_plan(task);
    for (const Step& step : plan.steps) {
      EXPECT_EQ(launch_of(task, step).command.env["LABEL"], label) << step.name;
      EXPECT_EQ(launch_of(task, step).command.env["OWN"], "user") << step.name;
    }
    EXPECT_NE(launch_of(task, plan.steps.back()).command.env["OMP_NUM_THREADS"], "999")
        << "mdrun sets its own";
    return dependencies_of(plan.steps.front(), {}, task, {});
  };
  EXPECT_NE(dependencies_with("one"), dependencies_with("another"));
}

TEST(Bench, SaysBesideTheSpeedThatTheCpusWereShared) {
  const auto headline = [](double load) {
    Work work;
    summarise_timings({{{"ns_per_day", 10.0}},
                       {{"ns_per_day", 10.0}, {other_load_metric, load}, {cpus_shared_metric, load > 0.1}}},
                      work);
    return work.headline;
  };
  EXPECT_THAT(headline(0.02), Not(HasSubstr("other work")));
  EXPECT_THAT(headline(0.4), HasSubstr("; other work took 0.4 CPUs from it"));
}

}  // namespace
}  // namespace molrun
