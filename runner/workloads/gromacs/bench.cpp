// gromacs-bench: timing mdrun on a .tpr file, or on a box of water.
#include <fmt/format.h>

#include <algorithm>

#include "workloads/gromacs/bench_length.hpp"
#include "workloads/gromacs/bench_results.hpp"
#include "workloads/gromacs/conditions.hpp"
#include "workloads/gromacs/gromacs_methods.hpp"
#include "workloads/gromacs/known_systems.hpp"
#include "workloads/gromacs/site_build.hpp"
#include "workloads/gromacs/tuning.hpp"

namespace molrun::workloads {
namespace {

// What the recipe's own steps provide.
constexpr const char* water_tpr = "water.tpr";
constexpr int water_atoms = 6495;

// As AMD publishes them for ADH, in InfinityHub-CI. Its ranks share 64 threads.
void take_amds_options(LayoutRequest& wanted) {
  const int gpus = wanted.gpus * wanted.nodes;
  if (gpus == 0) fail(Fault::usage, "--preset amd is for GPUs", "add --gpus 1");
  wanted.cpus =
      std::min(wanted.cpus, std::max(64, wanted.ranks.value_or(wanted.gpus) * wanted.threads.value_or(1)));
  wanted.uses_all_cpus = true;
  if (gpus == 1) wanted.options.emplace("-bonded", "cpu");  // with several, on the GPU wherever that can be
  wanted.options.insert({{"-update", "auto"}, {"-nstlist", gpus == 1 ? "100" : gpus < 8 ? "200" : "150"}});
}

plan::Step timed_step(const std::string& name, const Mdrun& mdrun, const Layout& layout,
                      const BenchLength& length, std::optional<double> start_energy) {
  Strings flags = timing_flags(length);
  const int steps_per_line = !length.is_by_clock() ? std::clamp(length.steps / 100, 10, 100)
                             : mdrun.gpus > 0      ? 1000
                                                   : 100;
  append(flags, {"-v", "-stepout", std::to_string(steps_per_line)});
  plan::Step step = mdrun.step(name, layout, name + "/md", flags);
  step.summary = describe(length, layout);
  step.is_timing = true;
  if (!length.is_by_clock()) step.progress = {Pattern(R"(step (\d+))"), static_cast<double>(length.steps)};
  const TimingRules rules{
      .gpus = mdrun.wanted.gpus,
      .ending = length.is_by_clock() ? analysis::MdStatus::time_limit : analysis::MdStatus::completed,
      .has_warmup = length.is_by_clock() || length.warmup > 0,
      .start_energy = start_energy};
  step.read_result = [stems = mdrun.stems_of(name + "/md"), rules](const fs::path& folder) {
    return read_timing(folder, stems, rules);
  };
  return step;
}

// Empty unless the GPUs are driven through OpenCL.
std::string opencl_caveat(const GromacsInstallation& gromacs, const Mdrun& mdrun) {
  if (mdrun.gpus == 0 || mdrun.wanted.build.gpu_api != "OpenCL") return "";
  return "this GROMACS uses OpenCL, which is not the GPU's full speed" +
         (gromacs.way_to_hip.empty() ? "" : ". " + gromacs.way_to_hip);
}

void add_caveat(const std::string& caveat, plan::Work& work) {
  if (caveat.empty()) return;
  work.metrics[plan::caveat_metric] = caveat;
  work.headline += "; " + caveat;
}

// A large system on little hardware gets through few steps in the default time.
void flag_few_steps(plan::Work& work) {
  constexpr int fewest_steps = 100;  // about one lifetime of a pair list
  if (const int steps = count_in(work.metrics, "timed_steps").value_or(fewest_steps); steps < fewest_steps) {
    work.headline += "; that is from only " + count_of(steps, "step") + ", so give more --seconds";
  }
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
  const int likely_atoms = tpr != nullptr ? 1'000'000 : water_atoms;
  const int atoms = is_readable ? check_tpr(*tpr, gromacs, results) : likely_atoms;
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
  if (text_in(context.params, "preset") == "amd") take_amds_options(mdrun.wanted);

  plan::Step pattern{
      .needs = {reading.name}, .inputs = {"tpr"}, .waits_for = is_read ? "" : "the build and the .tpr file"};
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

  const BenchLength length = bench_length(context.params, mdrun);
  const int repeats = count_in(context.params, "repeats").value_or(1);
  std::vector<Values> timings;
  for (int repeat = 1; repeat <= repeats; ++repeat) {
    const std::string name = fmt::format("mdrun-{}", repeat);
    plan::Step& step = work.steps.emplace_back(
        timed_step(name, mdrun, layout, length, known.value_or(KnownSystem{}).start_energy));
    std::tie(step.needs, step.inputs, step.waits_for) =
        std::tie(pattern.needs, pattern.inputs, pattern.waits_for);
    if (step.progress) step.progress->later = (repeats - repeat) * step.progress->total;
    if (results.contains(name)) timings.push_back(results.at(name));
  }

  work.rate = bench_rate(mdrun.gpus > 0);
  work.conditions = planned_conditions(mdrun, layout);
  const std::string caveat = opencl_caveat(gromacs, mdrun);
  if (!caveat.empty()) work.notes.push_back(caveat);
  if (std::ssize(timings) == repeats) {
    summarise_timings(timings, work);
    work.metrics.insert({{"cpus", context.cpus}, {"gpus", context.gpus}, {"layout", describe(layout)}});
    describe_benchmark(timings, context, work);
    if (mdrun.copies > 1) work.headline = fmt::format("{} copies together: {}", mdrun.copies, work.headline);
    if (length.is_by_clock()) flag_few_steps(work);
    add_caveat(caveat, work);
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
          .takes_args = true,
          .choose_software = prefer_site_build};
}

}  // namespace molrun::workloads
