#include "workloads/gromacs/layout.hpp"

#include <fmt/format.h>

#include <cmath>
#include <span>

#include "helpers/property.hpp"
#include "helpers/scratch.hpp"
#include "helpers/testing.hpp"
#include "support/error.hpp"

namespace molrun {
namespace {

// The rules here are mdrun's, from decidegpuusage.cpp, taskassignment.cpp and domdec_setup.cpp.
bool has_fair_factors(int ranks) {
  int largest = 1;
  for (int factor = 2, rest = ranks; rest > 1; ++factor) {
    for (; rest % factor == 0; rest /= factor) largest = factor;
  }
  return largest <= 7 || largest * largest * largest <= ranks * ranks;
}

LayoutRequest wish_for(int cpus, int atoms, int gpus = 0) {
  return {.cpus = cpus,
          .gpus = gpus,
          .build = {"2026.1", gpus > 0 ? "HIP" : "disabled"},
          .input = likely_run_input(atoms)};
}

std::string chosen(const LayoutRequest& wanted) { return describe(choose_layout(wanted)); }

TEST(Layout, IsLegalAndLeavesFewCpusIdleOnAnyMachine) {
  for (int cpus = 1; cpus <= 512; ++cpus) {
    const Layout layout = choose_layout(wish_for(cpus, 2'000'000));
    EXPECT_TRUE(has_fair_factors(layout.ranks)) << cpus;
    EXPECT_LE(layout.threads, 16) << cpus;
    EXPECT_LE(layout.ranks * layout.threads, cpus);
    EXPECT_GE(layout.ranks * layout.threads, cpus * 0.9) << cpus;
  }
}

TEST(Layout, SmallSystemsGetFewRanks) {
  EXPECT_EQ(chosen(wish_for(128, 100'000)), "32 ranks of 4 threads");
  EXPECT_EQ(chosen(wish_for(128, 6495)), "2 ranks of 64 threads");
  EXPECT_EQ(chosen(wish_for(128, 300)), "1 rank of 64 threads");
}

TEST(Layout, FillsInWhatTheUserLeftOpen) {
  LayoutRequest wanted = wish_for(8, 100'000);
  wanted.threads = 1;
  EXPECT_EQ(chosen(wanted), "8 ranks of 1 thread");
  wanted.ranks = wanted.threads = 3;
  EXPECT_THAT(complaint_of([&] { chosen(wanted); }), HasSubstr("only 8 CPUs"));
  wanted = wish_for(32, 100'000, 2);
  wanted.options["-pme"] = "cpu";
  EXPECT_EQ(chosen(wanted),
            "2 ranks of 16 threads, -bonded gpu -nb gpu -npme 0 -nstlist 150 -pme cpu -update cpu");
  wanted.options = {{"-npme", "0"}};
  EXPECT_THAT(chosen(wanted), HasSubstr("-pme cpu"));
  wanted.ranks = 3;
  EXPECT_THAT(complaint_of([&] { chosen(wanted); }), HasSubstr("3 ranks cannot share 2 GPUs"));
}

TEST(Layout, OnGpusIsThatOfTheExpertsAndSaysWhatStaysBehind) {
  EXPECT_EQ(chosen(wish_for(16, 100'000, 1)),
            "1 rank of 8 threads, -bonded gpu -nb gpu -nstlist 150 -pme gpu -update gpu");
  EXPECT_EQ(chosen(wish_for(56, 1'000'000, 8)),
            "8 ranks of 7 threads, -bonded gpu -nb gpu -npme 1 -nstlist 200 -pme gpu -update gpu");
  EXPECT_THAT(chosen(wish_for(96, 1'000'000, 12)), HasSubstr("36 ranks")) << "11 and 23 are primes";
  LayoutRequest wanted = wish_for(16, 100'000, 1);
  wanted.build.release = "2025.2";
  EXPECT_THAT(explain_offloads(choose_layout(wanted), wanted),
              Contains("on the CPU: PME, since GROMACS 2025 cannot do that with HIP"));
  wanted = wish_for(16, 1'000'000, 2);
  wanted.build = {"2023.2", "CUDA"};
  EXPECT_TRUE(environment_of(choose_layout(wanted), wanted).contains("GMX_ENABLE_DIRECT_GPU_COMM"));
  wanted.build.gpu_api = "disabled";
  EXPECT_THAT(complaint_of([&] { chosen(wanted); }), HasSubstr("built without support for GPUs"));
  EXPECT_THAT(complaint_of([] { chosen(wish_for(64, 300, 8)); }), HasSubstr("cannot be split among 8 GPUs"));
}

struct MadeUpSystem {
  int atoms = *rc::gen::element(6000, 30'000, 100'000, 2'000'000);
  std::string integrator = *rc::gen::element<std::string>("md", "md", "md", "sd", "md-vv");
  std::string thermostat = *rc::gen::element<std::string>("V-rescale", "V-rescale", "Nose-Hoover", "No");
  std::string electrostatics = *rc::gen::element<std::string>("PME", "PME", "Reaction-Field");
  static bool rarely() { return *rc::gen::element(0, 0, 0, 0, 0, 1) == 1; }
  bool has_order_6 = rarely();
  bool has_lj_pme = rarely();
  bool has_sites = rarely();
  bool is_frozen = rarely();
  bool has_all_bonds = rarely();
  bool is_only_water = rarely();
  bool has_mts = rarely();

  // By way of the lines that gmx dump would print.
  [[nodiscard]] RunInput read() const {
    Scratch scratch;
    const double side = std::cbrt(atoms / 100.0);
    scratch.write(
        "read.txt",
        fmt::format("   integrator = {}\n   mts = {}\n   tcoupl = {}\n   coulombtype = {}\n   pme-order = "
                    "{}\n   vdw-type = {}\n"
                    "   rlist = 1\n   verlet-buffer-tolerance = 0.005\n   nfreeze: N N {}\n   #atoms = {}\n  "
                    " moltype (0):\n",
                    integrator, has_mts, thermostat, electrostatics, has_order_6 ? 6 : 4,
                    has_lj_pme ? "PME" : "Cut-off", is_frozen ? "Y" : "N", atoms) +
            (is_only_water ? "" : "0 type=1 (ANGLES) 0 1 2\n0 type=2 (CONSTR) 0 1\n1 type=2 (CONSTR) 0 2\n") +
            (has_all_bonds && !is_only_water ? "2 type=2 (CONSTR) 2 3\n" : "") +
            (has_sites ? "0 type=3 (VSITE3) 3 0 1 2\n" : "") +
            fmt::format("   box[ 0]={{ {0}, 0, 0}}\n   box[ 1]={{ 0, {0}, 0}}\n   box[ 2]={{ 0, 0, {0}}}\n",
                        side));
    return run_input_of(reading_step("read", "gmx", "md.tpr").read_result(scratch.path()));
  }
};

void check_offloads(const LayoutOptions& flags, const MadeUpSystem& system, const GromacsBuild& build) {
  const bool is_limited = (build.gpu_api == "HIP" && build.year() == 2025);
  RC_ASSERT(variable(flags, "-nb") == "gpu");
  if (variable(flags, "-pme") == "gpu") {
    RC_ASSERT(system.electrostatics == "PME" && !system.has_order_6 && !system.has_lj_pme && !is_limited);
  }
  if (variable(flags, "-bonded") == "gpu") {
    RC_ASSERT(!system.is_only_water && !system.has_mts && build.gpu_api != "OpenCL" && !is_limited &&
              !(build.gpu_api == "SYCL" && build.year() < 2023));
  }
  if (variable(flags, "-update") == "gpu") {
    RC_ASSERT(system.integrator == "md" && system.thermostat != "Nose-Hoover" && !system.has_sites &&
              !system.is_frozen && !system.has_mts);
    RC_ASSERT((!system.has_all_bonds || system.is_only_water) && build.gpu_api != "OpenCL" && !is_limited);
  }
}

void check_ranks(const LayoutOptions& flags, const Layout& layout, const LayoutRequest& wanted) {
  const int ranks = layout.ranks * wanted.nodes;
  const int for_pme = flags.contains("-npme") ? std::stoi(flags.at("-npme")) : 0;
  RC_ASSERT(flags.contains("-ntmpi") == wanted.build.has_thread_mpi && !flags.contains("-nt"));
  RC_ASSERT(layout.threads >= 1 && layout.ranks * layout.threads <= wanted.cpus);
  RC_ASSERT(has_fair_factors(ranks - for_pme) && for_pme <= ranks - for_pme);
  RC_ASSERT(for_pme == (variable(flags, "-pme") == "gpu" && ranks > 1 ? 1 : 0));
  RC_ASSERT(ranks == 1 || flags.contains("-npme"));
  RC_ASSERT(layout.ranks % wanted.gpus == 0);  // each rank has one task for a GPU, unless it is the only one
}

TEST(Layout, EveryOneForGpusKeepsToMdrunsRules) {
  expect_property([] {
    const MadeUpSystem system;
    LayoutRequest wanted{.gpus = *rc::gen::element(1, 1, 2, 3, 4, 8, 12),
                         .nodes = *rc::gen::element(1, 1, 1, 2, 4),
                         .input = system.read()};
    wanted.cpus = wanted.gpus * *rc::gen::element(1, 2, 7, 16, 96);
    wanted.build = {*rc::gen::element<std::string>("2022.5", "2024.4", "2025.2", "2026.1"),
                    *rc::gen::element<std::string>("HIP", "SYCL", "CUDA", "OpenCL"),
                    wanted.nodes == 1 && !MadeUpSystem::rarely()};
    std::vector<Layout> layouts;
    try {
      layouts = candidate_layouts(wanted);
    } catch (const Error&) {
      RC_DISCARD("too many GPUs for the box");
    }
    for (const Layout& layout : std::span(layouts).subspan(1)) {
      const Strings list = flags_of(layout, wanted);
      LayoutOptions flags;
      for (std::size_t i = 0; i < list.size(); i += 2) flags[list[i]] = list.at(i + 1);
      check_offloads(flags, system, wanted.build);
      check_ranks(flags, layout, wanted);
      RC_ASSERT(!flags.contains("-nstlist") || (!system.has_mts && system.thermostat != "No"));
    }
  });
}

}  // namespace
}  // namespace molrun
