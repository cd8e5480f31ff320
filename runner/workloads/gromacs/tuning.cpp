#include "workloads/gromacs/tuning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/statistics.hpp"
#include "support/hash.hpp"
#include "workloads/gromacs/bench_length.hpp"
#include "workloads/gromacs/bench_results.hpp"
#include "workloads/gromacs/other_load.hpp"
#include "workloads/gromacs/tuner.hpp"

namespace molrun::workloads {
namespace {

constexpr double trials_in_budget = 36;

// A system is known by what its speed depends on, so that it stays the same as it is simulated.
std::string key_of(const Mdrun& mdrun, const GromacsInstallation& gromacs, const plan::WorkContext& context) {
  const LayoutRequest& wanted = mdrun.wanted;
  Strings parts{fmt::format("{} {} {} {} {} {} {}", wanted.input.atoms, wanted.cpus, wanted.gpus,
                            wanted.nodes, mdrun.copies, wanted.ranks.value_or(0), wanted.threads.value_or(0)),
                context.facts.machine.cpu_model,
                gromacs.gpu,
                gromacs.software,
                mdrun.gmx,
                wanted.build.release,
                wanted.build.gpu_api};
  for (const auto* map : {&wanted.input.obstacles, &wanted.options}) {
    for (const auto& [name, value] : *map) append(parts, {name, value});
  }
  return digest_of(parts).substr(0, 32);
}

std::string verdict_on(const Tuning& tuning, const std::vector<Layout>& layouts) {
  const std::string challenger = describe(layouts.at(tuning.challenger));
  if (!tuning.gain) {
    return tuning.winner == 0 ? "no gain: mdrun's default is faster than all else that was tried"
                              : "mdrun's default failed, so there is no gain to measure";
  }
  const auto [estimate, low, high, pairs] = *tuning.gain;
  return fmt::format(
      "{}: {:+.1f}% over mdrun's default with {} (95% confidence: {:+.1f}% to {:+.1f}%, from {} pairs)",
      tuning.gain->is_real() ? "a gain" : "no gain beyond the noise", 100 * (estimate - 1), challenger,
      100 * (low - 1), 100 * (high - 1), pairs);
}

void report(const Tuning& tuning, const std::vector<Layout>& layouts, plan::Work& work) {
  Table table{.header = {"layout", "trials", "mean ns/day"}};
  for (std::size_t i = 0; i < layouts.size() && !tuning.speeds[i].empty(); ++i) {
    const std::vector<double>& speeds = tuning.speeds[i];
    table.rows.push_back(
        {describe(layouts[i]), std::to_string(speeds.size()),
         std::ranges::min(speeds) > 0 ? fmt::format("{:.3f}", analysis::mean_of(speeds)) : "failed"});
  }
  work.metrics["tuning"] = verdict_on(tuning, layouts);
  work.sections.push_back(
      {.title = "Tuning",
       .note = fmt::format("{}\n{} of {} layouts were tried.", verdict_on(tuning, layouts), table.rows.size(),
                           layouts.size()),
       .table = table});
  if (!tuning.gain) return;
  const auto percent = [](double factor) { return std::round(1000 * (factor - 1)) / 10; };
  work.metrics.insert({{"gain_is_real", tuning.gain->is_real()},
                       {"gain_percent", percent(tuning.gain->estimate)},
                       {"gain_percent_low", percent(tuning.gain->low)},
                       {"gain_percent_high", percent(tuning.gain->high)}});
}

}  // namespace

std::optional<Layout> tune_layout(const Mdrun& mdrun, const GromacsInstallation& gromacs,
                                  const plan::WorkContext& context, const plan::Step& pattern,
                                  plan::Work& work) {
  const std::vector<Layout> layouts = candidate_layouts(mdrun.wanted);
  const double budget = 60 * number_in(context.params, "budget").value_or(5);
  const double seconds = std::clamp(budget / trials_in_budget, 1.0, 120.0);
  const plan::Results& results = context.facts.results;
  std::size_t trials = 0;
  Values seen;  // the key of the machine that they ran on, and whether anyone else did
  bool has_shared_cpus = false;
  const auto tuning = tune(layouts.size(), budget, [&](std::size_t candidate) -> std::optional<TrialResult> {
    const std::string name = fmt::format("tune-{}", ++trials);
    const fs::path stem = fmt::format("tune/{}/md", trials);
    // By the clock, so that it takes as long whatever the system.
    plan::Step step = mdrun.step(name, layouts[candidate], stem, timing_flags({.seconds = seconds}));
    step.summary = "Try " + describe(layouts[candidate]);
    std::tie(step.needs, step.inputs, step.waits_for) =
        std::tie(pattern.needs, pattern.inputs, pattern.waits_for);
    step.is_timing = step.may_fail = true;
    step.read_result = [stems = mdrun.stems_of(stem), gpus = mdrun.wanted.gpus,
                        key = key_of(mdrun, gromacs, context)](const fs::path& folder) {
      const Values timing =
          read_timing(folder, stems, {.gpus = gpus, .ending = analysis::MdStatus::time_limit});
      return Values{{"ns_per_day", timing.at("ns_per_day")}, {"key", key}};
    };
    work.steps.push_back(step);
    if (!results.contains(name)) return std::nullopt;
    const Values& result = results.at(name);
    if (result.contains("key")) seen["key"] = result.at("key");
    if (text_in(result, "gpus_shared") == "true") seen["shared"] = true;
    has_shared_cpus |= shared_its_cpus(result);
    return TrialResult{number_in(result, "ns_per_day").value_or(0),
                       number_in(result, "seconds").value_or(seconds)};
  });
  if (!tuning) return std::nullopt;
  if (!tuning->winner) {
    fail(Fault::work, "mdrun failed with every combination of settings that was tried",
         "see why in logs/tune-1.log; a slow system needs a larger --budget");
  }
  report(*tuning, layouts, work);
  const Layout& winner = layouts.at(*tuning->winner);
  if (has_shared_cpus) work.sections.back().note += " Other work ran on the CPUs during some trials.";
  if (seen.contains("shared")) {
    work.sections.back().note += " Other work shared the GPUs, so the winner is not remembered.";
  } else {
    work.cache_entries[gromacs.tunings_folder / text_in(seen, "key")] = describe(winner) + "\n";
  }
  return winner;
}

// It has to be among the candidates, so no file can bring in a layout that is illegal here.
std::optional<Layout> remembered_layout(const Mdrun& mdrun, const GromacsInstallation& gromacs,
                                        const plan::WorkContext& context) {
  const auto file = gromacs.tunings.find(gromacs.tunings_folder / key_of(mdrun, gromacs, context));
  if (file == gromacs.tunings.end()) return std::nullopt;
  for (const Layout& layout : candidate_layouts(mdrun.wanted)) {
    if (describe(layout) == trim(file->second)) return layout;
  }
  return std::nullopt;
}

}  // namespace molrun::workloads
