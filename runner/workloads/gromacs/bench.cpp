// gromacs-bench: timing mdrun on a .tpr file, or on a box of water.
#include <fmt/format.h>

#include <algorithm>

#include "workloads/gromacs/bench_results.hpp"
#include "workloads/gromacs/known_systems.hpp"
#include "workloads/gromacs/tuning.hpp"

namespace molrun::workloads {
namespace {

// What the recipe's own steps provide.
constexpr const char* water_tpr = "water.tpr";
constexpr int water_atoms = 6495;

struct Length {
  int steps = 0;
  int warmup = 0;
};

Length length_of(const Values& params, bool is_amds) {
  const int steps = count_in(params, "steps").value_or(is_amds ? 100'000 : 4000);
  const int warmup =
      count_in(params, "warmup").value_or(is_amds ? steps - std::max(1, steps / 10) : steps / 4);
  if (warmup >= steps) {
    fail(Fault::usage, fmt::format("--warmup {} leaves none of the {} steps to time", warmup, steps),
         "make --warmup smaller than --steps");
  }
  return {steps, warmup};
}

// As AMD publishes them for ADH, in InfinityHub-CI.
void take_amds_options(LayoutRequest& wanted) {
  const int gpus = wanted.gpus * wanted.nodes;
  if (gpus == 0) fail(Fault::usage, "--preset amd is for GPUs", "add --gpus 1");
  if (gpus == 1) wanted.options.emplace("-bonded", "cpu");  // with several, on the GPU wherever that can be
  wanted.options.insert({{"-update", "auto"}, {"-nstlist", gpus == 1 ? "100" : gpus < 8 ? "200" : "150"}});
}

Strings timing_flags(const Length& length) {
  // Resetting the counters while PME is being tuned is fatal, and the final coordinates are of no use.
  Strings flags{"-nsteps", std::to_string(length.steps)};
  if (length.warmup > 0) append(flags, {"-resetstep", std::to_string(length.warmup)});
  append(flags, {"-notunepme", "-noconfout", "-v", "-stepout",
                 std::to_string(std::clamp(length.steps / 100, 10, 100))});
  return flags;
}

void add_published(const KnownSystem& system, plan::Work& work) {
  if (system.published.empty()) return;
  Table table{.header = {"ns/day", "on", "source"}, .rows = system.published};
  if (work.metrics.contains("ns_per_day")) {
    table.rows.insert(table.rows.begin(), {text_in(work.metrics, "ns_per_day"), "this machine", "this run"});
  }
  work.sections.push_back({.title = "Published figures for " + system.name, .table = table});
}

void plan_bench(const GromacsInstallation& gromacs, const plan::WorkContext& context, plan::Work& work) {
  const plan::Results& results = context.facts.results;
  const plan::Input* tpr = find_named(context.facts.inputs, "tpr");
  const bool is_readable = tpr != nullptr && plan::is_at_hand(*tpr);
  // Of a dataset that is still to be downloaded, all that is known is that it is a large one.
  const int atoms = is_readable      ? check_tpr(*tpr, gromacs.build(results))
                    : tpr != nullptr ? 1'000'000
                                     : water_atoms;
  const auto known = is_readable ? recognise(*tpr, atoms) : std::nullopt;
  const fs::path file = tpr != nullptr ? tpr->path : water_tpr;

  plan::Step reading = reading_step("read", gromacs.gmx(context), file);
  reading.needs = names_of(work.steps);
  reading.inputs = {"tpr"};
  work.steps.push_back(reading);
  for (plan::Step& step : work.steps) step.is_brief = tpr != nullptr;  // otherwise they build a system
  const bool is_read = results.contains(reading.name);
  Mdrun mdrun = mdrun_for(gromacs, context, file,
                          is_read ? run_input_of(results.at(reading.name)) : likely_run_input(atoms));
  const bool is_amds = text_in(context.params, "preset") == "amd";
  if (is_amds) take_amds_options(mdrun.wanted);

  plan::Step pattern{
      .needs = {reading.name}, .inputs = {"tpr"}, .waits_for = is_read ? "" : "the build and the run input"};
  std::optional<Layout> tuned;
  if (text_in(context.params, "tune") == "true" &&
      !(tuned = tune_layout(mdrun, gromacs, context, pattern, work))) {
    pattern.waits_for = "the tuning";
  }
  const Layout layout = tuned.value_or(choose_layout(mdrun.wanted));
  const report::Section launch = launch_section(layout, mdrun);
  append(work.notes, tpr != nullptr && !is_readable
                         ? Strings{"the launch is a guess until the dataset is here, and its size is known"}
                         : split(launch.note, '\n'));

  const Length length = length_of(context.params, is_amds);
  const int repeats = count_in(context.params, "repeats").value_or(1);
  const TimingRules rules{.gpus = mdrun.wanted.gpus,
                          .has_warmup = length.warmup > 0,
                          .start_energy = known ? known->start_energy : std::nullopt};
  std::vector<Values> timings;
  for (int repeat = 1; repeat <= repeats; ++repeat) {
    const std::string name = fmt::format("mdrun-{}", repeat);
    plan::Step step = mdrun.step(name, layout, name + "/md", timing_flags(length));
    step.summary = fmt::format("Simulate {} steps with {}, and time all but the first {}", length.steps,
                               describe(layout), length.warmup);
    std::tie(step.needs, step.inputs, step.waits_for) =
        std::tie(pattern.needs, pattern.inputs, pattern.waits_for);
    step.is_timing = true;
    step.progress = {Pattern(R"(step (\d+))"), static_cast<double>(length.steps)};
    step.read_result = [stems = mdrun.stems_of(name + "/md"), rules](const fs::path& folder) {
      return read_timing(folder, stems, rules);
    };
    work.steps.push_back(step);
    if (results.contains(name)) timings.push_back(results.at(name));
  }

  work.rate = {"ns_per_day", "ns"};
  if (std::ssize(timings) == repeats) {
    summarise_timings(timings, work);
    work.metrics.insert({{"cpus", context.cpus}, {"gpus", context.gpus}, {"layout", describe(layout)}});
    if (mdrun.copies > 1) work.headline = fmt::format("{} copies together: {}", mdrun.copies, work.headline);
    work.sections.push_back(launch);
  }
  if (known) add_published(*known, work);
}

}  // namespace

plan::WorkloadKind gromacs_bench_workload() {
  return {.inspect = [](const plan::Task& task, const plan::World& world) -> plan::InspectedWorkload {
            const GromacsInstallation gromacs = inspect_gromacs(task, world);
            return {.plan = std::bind_front(plan_bench, gromacs), .warnings = gromacs.warnings};
          },
          .takes_args = true};
}

}  // namespace molrun::workloads
