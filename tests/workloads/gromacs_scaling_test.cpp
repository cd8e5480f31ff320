// What an expert looks for in a benchmark: its length, the same work along a curve, and the right build.
#include "helpers/testing.hpp"
#include "host/gpu_models.hpp"
#include "plan/scaling_curve.hpp"
#include "run_report/scaling.hpp"
#include "runs/checks.hpp"
#include "runs/sweeps.hpp"
#include "runtimes/module_list.hpp"
#include "workloads/gromacs/advice.hpp"
#include "workloads/gromacs/conditions.hpp"
#include "workloads/gromacs/site_build.hpp"
#include "workloads/workloads.hpp"

namespace molrun {
namespace {

// Benchmarks as they are planned for the shipped sites.
class BenchAtSite : public testing::Test {
 protected:
  [[nodiscard]] Request at(const std::string& site, Request request) const {
    request.recipe = recipe.source;
    apply_site(request, world.catalog.site(site));
    return request;
  }

  [[nodiscard]] Task task_of(const Request& request) const {
    return survey(request, recipe, "/runs/r", world);
  }

  static std::string launch_of_task(const Task& task) {
    return join(make_plan(task).steps.back().command.argv, " ");
  }

  [[nodiscard]] Strings launches(const Request& request) const {
    Strings lines;
    plan_points(task_of(request), world,
                [&](int, const PlannedRun& run) { lines.push_back(launch_of_task(run.task)); });
    return lines;
  }

  [[nodiscard]] Strings changes(const Request& request) const {
    Strings warnings = check_runs(task_of(request), world).warnings;
    std::erase_if(warnings, [](const std::string& line) { return !contains(line, "along the curve"); });
    return warnings;
  }

  const World world{{}, Catalog({source_folder()}), built_in_workloads()};
  const Recipe recipe = world.catalog.recipe("gromacs-bench");
  const std::map<std::string, std::string> large{{"tpr", "benchPEP-h"}};
  const Axis one_to_eight{"gpus", {"1", "2", "4", "8"}};
};

TEST_F(BenchAtSite, RunsByTheClockUnlessGivenSteps) {
  const auto launch = [&](const std::map<std::string, std::string>& params, int gpus) {
    return launch_of_task(task_of(at("zenith", {.params = params, .gpus = gpus})));
  };
  EXPECT_THAT(launch({}, 1), HasSubstr("-nsteps -1 -maxh 0.016667 -resethway -notunepme"));
  EXPECT_THAT(launch({}, 0), HasSubstr("-maxh 0.002222"));
  EXPECT_THAT(launch({{"seconds", "360"}, {"preset", "amd"}}, 1),
              HasSubstr("-maxh 0.100000 -resethway -notunepme"));
  EXPECT_THAT(launch({{"warmup", "10"}}, 1),
              AllOf(HasSubstr("-nsteps 4000 -resetstep 10 "), Not(HasSubstr("-maxh"))));
  EXPECT_THAT(complaint_of([&] {
                launch({{"seconds", "9"}, {"steps", "9"}}, 0);
              }),
              HasSubstr("cannot be combined"));
}

TEST_F(BenchAtSite, OnlyThePmeRankChangesAlongACurveOfGpus) {
  for (const auto& [site, pinning] :
       {std::pair("aac-mi355x", "-pin inherit -pinstride 2"), {"zenith", "-pin inherit"}}) {
    const Request request = at(site, {.params = large, .sweep = {one_to_eight}});
    EXPECT_THAT(launches(request), testing::Each(AllOf(HasSubstr("-ntomp 16 -bonded cpu -nb gpu"),
                                                       HasSubstr("-nstlist 200 -pme gpu -update cpu"),
                                                       testing::EndsWith(pinning))));
    EXPECT_THAT(changes(request),
                ElementsAre("the number of separate PME ranks changes along the curve: 0 at "
                            "gpus=1; 1 at gpus=2, gpus=4, gpus=8"));
  }
}

TEST_F(BenchAtSite, AnOlderBuildIsPinnedAtAllPointsOrAtNone) {
  Request request = at("aac-mi355x", {.params = large, .sweep = {one_to_eight}, .image = "gromacs@hip"});
  EXPECT_THAT(launches(request),
              testing::Each(AllOf(HasSubstr("-ntomp 8 -bonded gpu"), HasSubstr("-update gpu -pin off"))));
  request.gpus = 8;
  request.sweep = {{"nodes", {"1", "2"}}};
  EXPECT_THAT(launches(request),
              testing::Each(AllOf(HasSubstr("gmx_mpi "), HasSubstr("-pin on -pinstride 4"))));
  EXPECT_THAT(changes(request), IsEmpty());
}

TEST_F(BenchAtSite, ThePlanNamesWhatHasToChange) {
  EXPECT_THAT(changes(at("aac-mi355x", {.sweep = {one_to_eight}})),
              Contains(AllOf(HasSubstr("the place of PME changes"), HasSubstr("GPU at gpus=1, gpus=2"),
                             testing::ContainsRegex("CPU at .*gpus=8"))));
  EXPECT_THAT(
      changes(at("aac-mi355x", {.params = large, .sweep = {{"cpus", {"16", "64", "256"}}}})),
      ElementsAre(HasSubstr("PME grid changes along the curve: off at cpus=16; on at cpus=64, cpus=256"),
                  HasSubstr("0 at cpus=16, cpus=64; mdrun's choice at cpus=256")));
}

TEST_F(BenchAtSite, AGpuGetsMoreThreadsOnlyWhenAsked) {
  const auto launch = [&](const std::map<std::string, std::string>& params) {
    return launch_of_task(task_of(at("aac-mi355x", {.params = params, .image = "gromacs@hip", .gpus = 1})));
  };
  EXPECT_THAT(launch({}), HasSubstr("-ntmpi 1 -ntomp 8 "));
  EXPECT_THAT(launch({{"threads", "32"}}), HasSubstr("-ntmpi 1 -ntomp 32 "));
  EXPECT_THAT(launch({{"preset", "amd"}}), HasSubstr("-ntmpi 1 -ntomp 32 -bonded cpu"));
  EXPECT_THAT(launches(at("aac-mi355x", {.sweep = {{"cpus", {"8", "32"}}}, .gpus = 1})),
              ElementsAre(HasSubstr("-ntomp 8 "), HasSubstr("-ntomp 32 ")));

  LayoutRequest wanted{.cpus = 32, .gpus = 1, .build = {"2026.1", "HIP"}, .input = likely_run_input(100'000)};
  EXPECT_THAT(candidate_layouts(wanted),
              Contains(testing::Field(&Layout::threads, 32)).Times(testing::Gt(1)));
  wanted.build.release = "2025.2";
  EXPECT_THAT(describe(choose_layout(wanted)), HasSubstr("2 ranks of 16 threads")) << "PME needs the CPUs";
}

TEST_F(BenchAtSite, OpenClIsInTheHeadlineWithTheCommandForHip) {
  const auto headline = [&](const std::string& site, const std::string& api) {
    Task task = task_of(at(
        site,
        {.gpus = 1, .command_line = {words("gromacs-bench --out a --image=gromacs --gpus 1 -- -dlb no")}}));
    task.facts.results = {{"version", {{"gpu_support", api}}}, {"mdrun-1", {{"ns_per_day", 9.5}}}};
    return make_plan(task).headline;
  };
  EXPECT_THAT(headline("zenith", "OpenCL"),
              AllOf(testing::StartsWith("9.5 ns/day; this GROMACS uses OpenCL"),
                    testing::EndsWith("InfinityHub-CI; molrun run gromacs-bench --gpus 1 --image "
                                      "./InfinityHub-CI/gromacs/docker -- -dlb no")));
  EXPECT_THAT(headline("brcf-amdgpu", "OpenCL"),
              HasSubstr("run: molrun run gromacs-bench --gpus 1 --image gromacs@hip"));
  EXPECT_THAT(headline("brcf-hopefog", "OpenCL"), HasSubstr("--gpus 1 --runtime host --"));
  EXPECT_EQ(headline("zenith", "SYCL"), "9.5 ns/day");

  Record sweep{
      .points = {{.status = Status::succeeded, .metrics = {{caveat_metric, std::string("it is slow")}}}}};
  summarise_points(sweep);
  EXPECT_EQ(sweep.headline, "1 point: 1 succeeded; it is slow");
}

TEST_F(BenchAtSite, NoHintForARunWithGpusNamesAnImageForCpus) {
  for (const auto& [site, newer] : {std::pair("zenith", "--image gromacs@opencl"),
                                    {"brcf-amdgpu", "--image gromacs@opencl"},
                                    {"brcf-hopefog", "--image gromacs@opencl-rocm5.7"}}) {
    Task task = task_of(at(site, {.gpus = 1}));
    EXPECT_THAT(how_to_get_newer(task, world), testing::EndsWith(newer));
    EXPECT_THAT(how_to_get_mpi(task), Not(HasSubstr("--image")));
    task.execution.lease_request.candidates = {{.vendor = Vendor::nvidia}};
    EXPECT_THAT(how_to_get_newer(task, world), Not(HasSubstr("--image")));
  }
  EXPECT_THAT(complaint_of([&] { make_plan(task_of(at("zenith", {.image = "gromacs-latest", .gpus = 1}))); }),
              HasSubstr("the GPUs would be idle"))
      << "before it waits in the queue";
  EXPECT_EQ(how_to_get_newer(task_of(at("zenith", {})), world), "add --image gromacs-latest");
}

TEST_F(BenchAtSite, AnImageInTheStoreIsTakenByItsName) {
  Scratch store;
  const auto chosen = [&](Request request) {
    request.storage = {.folder = store.path()};
    request = at("aac-mi355x", request);
    prefer_site_build(request, recipe, true, world);
    return fs::path(variable(request.site.images, "gromacs")).filename().string();
  };
  for (const char* name :
       {"gromacs-2027-hip-gfx942.sqsh", "gromacs-2027-hip.sif", "gromacs-shipped.sqsh", "lammps-hip.sqsh"}) {
    store.write(fs::path("molrun/images") / name, "");
  }
  EXPECT_EQ(chosen({.gpus = 1}), "");
  store.write("molrun/images/gromacs-2025.3-sycl.sqsh", "");
  store.write("molrun/images/gromacs_2026.1_HIP_gfx950.sqsh", "");
  EXPECT_EQ(chosen({.gpus = 1}), "gromacs_2026.1_HIP_gfx950.sqsh");
  EXPECT_EQ(chosen({.sweep = {one_to_eight}}), "gromacs_2026.1_HIP_gfx950.sqsh");
  EXPECT_EQ(chosen({.all_gpus = true}), "gromacs_2026.1_HIP_gfx950.sqsh");
  EXPECT_EQ(chosen({}), "");
  EXPECT_EQ(chosen({.image = "gromacs", .gpus = 1}), "");
  EXPECT_EQ(chosen({.gpus = 1, .site = {.images = {{"gromacs", "mine"}}}}), "mine");
}

TEST(SiteBuild, HasToBeForHipOrSyclAndForThisGpu) {
  const auto api = [](const char* evidence) {
    return parse_native_build(evidence, "gfx950").value_or(GromacsBuild{}).gpu_api;
  };
  EXPECT_EQ(api("GPU support:  HIP\nHIP compiler flags: --offload-arch=gfx942 --offload-arch=gfx950\n"),
            "HIP");
  EXPECT_EQ(api("GPU support:  SYCL (AdaptiveCpp)\nSYCL targets: hip:gfx90a,gfx950\n"), "SYCL");
  EXPECT_EQ(api("amdhsa--gfx950\nlibacpp-rt\nlibamdhip64\n"), "SYCL");
  EXPECT_EQ(api("libamdhip64\n"), "HIP");
  for (const char* other : {"GPU support:  HIP\nHIP compiler flags: --offload-arch=gfx90a\n",
                            "GPU support:  SYCL (oneAPI DPC++)\n", "GPU support:  CUDA\n",
                            "GPU support:  OpenCL\nExecutable: /gfx950/gmx\n", "libsycl\n", ""}) {
    EXPECT_EQ(api(other), "disabled") << other;
  }
  EXPECT_THAT(parse_module_list(
                  "/apps/gromacs:\ngromacs/\ngromacs/2026.1(default)\nbio/GROMACS/2024-hip <aL>\nrocm/7\n",
                  "gromacs"),
              ElementsAre("gromacs/2026.1", "bio/GROMACS/2024-hip"));
}

std::string conditions_in(const fs::path& log) {
  Strings parts;
  for (const auto& [name, value] : logged_conditions(read_mdlog(log))) {
    parts.push_back(name + "=" + to_text(value));
  }
  return join(parts, " ");
}

// The lines on GPUs are those of reportgpuusage.cpp in GROMACS 2026.
TEST(LoggedConditions, AreReadFromTheLinesOfARunOnSeveralGpus) {
  Scratch scratch;
  EXPECT_EQ(
      conditions_in(scratch.write("md.log", R"(Log file opened
   nstlist                        = 10
   coulombtype                    = PME
   rcoulomb                       = 1
Changing nstlist from 10 to 200, rlist from 1 to 1.3
Domain decomposition grid 3 x 1 x 1, separate PME ranks 1
PME domain decomposition: 1 x 1 x 1
On host n1 2 GPUs selected for this run.
Mapping of GPU IDs to the 4 GPU tasks in the 4 ranks on this node:
  PP:0,PP:0,PP:1,PME:1
PP tasks will do non-perturbed short-ranged and most bonded interactions on the GPU
PP task will update and constrain coordinates on the GPU
PME tasks will do all aspects on the GPU
GPU direct communication will be used between MPI ranks.
Using 4 MPI threads
Pinning threads with a user-specified logical cpu stride of 4
NOTE: Thread affinity was not set.
              optimal pme grid 80 80 80, coulomb cutoff 1.125
)")),
      "bonded=GPU coulomb_cutoff=1.125 domains=3x1x1 gpu_communication=direct mpi=thread-MPI nstlist=200 "
      "pinning=off pme=GPU pme_decomposition=off pme_ranks=1 ranks_per_gpu=2 update=GPU");
}

TEST(LoggedConditions, AreReadFromPublishedLogs) {
  NEED_SAMPLES();
  EXPECT_THAT(
      conditions_in(sample("gromacs/logs-archer/benchmark_1nodes1rankspn1gpus_201808291106.log")),
      AllOf(HasSubstr("bonded=CPU"), HasSubstr("pme=GPU pme_decomposition=off pme_ranks=0 ranks_per_gpu=1")));
  EXPECT_THAT(
      conditions_in(sample("gromacs/logs-archer/benchmark_1nodes2rankspn2gpus_201808301053.log")),
      AllOf(HasSubstr("gpu_communication=staged mpi=library"), HasSubstr("pme=CPU pme_decomposition=on")));
}

TEST(Scaling, SaysWhatChangedAlongEachCurve) {
  Record sweep{.rate = bench_rate(true), .request = {.sweep = {{"image"}, {"gpus"}}}};
  for (const auto& [image, gpus, pme] :
       {std::tuple("a", "1", "GPU"), {"a", "2", "CPU"}, {"b", "1", "CPU"}, {"b", "2", "CPU"}}) {
    sweep.points.push_back({.values = {{"image", image}, {"gpus", gpus}},
                            .status = Status::succeeded,
                            .metrics = {{"ns_per_day", 10.0}, {"pme", std::string(pme)}, {"nstlist", 200}}});
  }
  sweep.points.push_back({.values = {{"image", "b"}, {"gpus", "4"}}, .status = Status::failed});
  const Scaling scaling = scaling_of(sweep).value();
  EXPECT_THAT(
      scaling.changes,
      ElementsAre("the place of PME changes along the curve: GPU at gpus=1; CPU at gpus=2 (with image=a)"));
  EXPECT_EQ(scaling.table.header.back() + " " + scaling.table.rows[1].back(), "pme CPU");
  EXPECT_THAT(scaling.table.header, Not(Contains("nstlist")));
  EXPECT_THAT(scaling.conditions.rows[0], ElementsAre("a", "1", "200", "GPU"));
}

}  // namespace
}  // namespace molrun
