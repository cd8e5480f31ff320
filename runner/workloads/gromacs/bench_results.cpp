#include "workloads/gromacs/bench_results.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "analysis/formats/mdlog.hpp"
#include "analysis/statistics.hpp"
#include "support/error.hpp"
#include "workloads/gromacs/conditions.hpp"
#include "workloads/gromacs/other_load.hpp"

namespace molrun::workloads {
namespace {

constexpr double energy_tolerance = 0.001;  // as the EESSI test suite has it
constexpr std::string_view activity_prefix = "percent_in.";

double rounded(double value, int decimals) {
  const double scale = std::pow(10, decimals);
  return std::round(value * scale) / scale;
}

report::Section activity_section(const Values& timing) {
  report::Section section{
      .title = "Where the time went", .note = "The share of wall time in the first repeat.", .unit = "%"};
  for (const auto& [name, value] : timing) {
    if (name.starts_with(activity_prefix)) {
      section.bars.push_back({name.substr(activity_prefix.size()), to_number(value).value_or(0)});
    }
  }
  std::ranges::sort(section.bars, std::greater{}, &report::Bar::value);
  return section;
}

std::string simd_note(const Values& timing) {
  if (!timing.contains("simd") || !timing.contains("best_simd") ||
      timing.at("simd") == timing.at("best_simd")) {
    return "";
  }
  return fmt::format(
      "This GROMACS was built for {}. The processor also has {}, so a build for that may be faster.",
      to_text(timing.at("simd")), to_text(timing.at("best_simd")));
}

report::Finding precision_finding(const analysis::Dispersion& spread, std::size_t repeats) {
  if (repeats == 1) {
    return {"Precision", report::Trust::note,
            "This is a single timing. With --repeats 3 you see how much it varies."};
  }
  const double percent = spread.median > 0 ? 100 * (spread.max - spread.min) / spread.median : 0;
  return {"Precision", percent <= 5 ? report::Trust::good : report::Trust::caution,
          fmt::format(
              "The {} repeats differ by {:.1f}%, so a smaller difference from another figure means nothing.",
              repeats, percent)};
}

std::int64_t timed_steps_of(const analysis::MdLog& log) {
  return log.last_step + 1 - log.timed_from_step.value_or(log.first_step);
}

analysis::MdLog read_timed_log(const fs::path& folder, const fs::path& stem, const TimingRules& rules) {
  analysis::MdLog log = read_sound_log(folder, stem, rules.gpus);
  const auto reject = [&](const std::string& cause, const std::string& hint) {
    fail(Fault::work, fmt::format("mdrun exited with 0, but {}.log {}", stem.string(), cause), hint);
  };
  if (log.status != rules.ending) reject("shows no completed run: " + to_text(log.status), "");
  if (!log.ns_per_day) {
    reject("holds no ns/day", rules.ending == analysis::MdStatus::time_limit
                                  ? "the time was up before the warm-up had ended; allow more"
                                  : "a minimisation has none; benchmark a .tpr file with integrator = md");
  }
  if (rules.has_warmup && !log.timed_from_step) reject("shows that the warm-up was timed too", "");
  if (log.constraint_warnings > 0) {
    reject("shows that constraints could not be kept", "minimise and equilibrate the system first");
  }
  // After a reset, mdrun's own figure is short by the steps before the .tpr file's first.
  if (log.first_step != 0 && log.timed_from_step && log.wall_seconds > 0) {
    log.ns_per_day = static_cast<double>(timed_steps_of(log)) * log.timestep * 86.4 / *log.wall_seconds;
  }
  if (log.ns_per_day <= 0) reject("holds no usable ns/day", "time more steps");
  const double energy = log.first_energies["Potential"];
  if (rules.start_energy && std::abs(energy / *rules.start_energy - 1) > energy_tolerance) {
    reject(
        fmt::format("starts at a potential energy of {:g} kJ/mol, and not {:g}", energy, *rules.start_energy),
        "this build or its hardware computes wrong forces, unless the input is not the published one");
  }
  return log;
}

}  // namespace

Values read_timing(const fs::path& folder, const std::vector<fs::path>& stems, const TimingRules& rules) {
  analysis::MdLog log = read_timed_log(folder, stems.at(0), rules);
  double speed = log.ns_per_day.value();
  for (const fs::path& stem : std::span(stems).subspan(1)) {
    speed += read_timed_log(folder, stem, rules).ns_per_day.value();
  }
  Values timing{{"ns_per_day", rounded(speed, 3)}, {"start_energy", log.first_energies["Potential"]}};
  for (const auto& [name, count] :
       {std::pair{"atoms", log.atoms}, {"ranks", log.ranks}, {"threads", log.threads}}) {
    if (count) timing[name] = *count;
  }
  timing.merge(logged_conditions(log));
  timing.insert({{"timed_steps", timed_steps_of(log)}, {"timed_seconds", log.wall_seconds.value_or(0)}});
  if (!log.simd.empty()) timing["simd"] = log.simd;
  if (!log.best_simd.empty()) timing["best_simd"] = log.best_simd;
  for (const analysis::MdActivity& activity : log.activities) {
    timing[std::string(activity_prefix) + activity.name] = activity.percent;
  }
  return timing;
}

void summarise_timings(const std::vector<Values>& timings, plan::Work& work) {
  const Values& first = timings.at(0);
  report::Section speed{.title = "Speed", .note = simd_note(first), .unit = "ns/day"};
  std::vector<double> speeds;
  for (const Values& timing : timings) {
    speeds.push_back(to_number(timing.at("ns_per_day")).value());
    speed.bars.push_back({fmt::format("repeat {}", speeds.size()), speeds.back()});
  }
  const analysis::Dispersion spread = analysis::dispersion_of(speeds);
  const double median = rounded(spread.median, 4);  // the logs have three decimals, so this loses nothing
  work.metrics["ns_per_day"] = median;
  work.headline = fmt::format("{} ns/day", median);
  if (speeds.size() > 1) {
    const double percent = median > 0 ? rounded(100 * (spread.max - spread.min) / median, 1) : 0;
    work.metrics.insert({{"ns_per_day_min", spread.min},
                         {"ns_per_day_max", spread.max},
                         {"ns_per_day_spread_percent", percent}});
    work.headline += fmt::format(" (median of {}, from {} to {})", speeds.size(), spread.min, spread.max);
  }
  const plan::Rate rate = bench_rate(false);
  Strings names{"atoms", "simd", "gpus_are", "gpus_shared"};
  append(names, rate.details);
  append(names, keys_of(rate.conditions));
  for (const std::string& name : names) {
    if (first.contains(name)) work.metrics[name] = first.at(name);
  }
  if (std::ranges::any_of(timings,
                          [](const Values& timing) { return text_in(timing, "gpus_shared") == "true"; })) {
    work.metrics["gpus_shared"] = true;
    work.headline += "; other work shared the GPUs, so the speed is not reliable";
  }
  speed.findings = {precision_finding(spread, speeds.size())};
  work.sections.push_back(speed);
  if (first.contains("pinning")) work.sections.push_back(conditions_section(first));
  report_other_load(timings, work);
  if (report::Section activities = activity_section(first); !activities.bars.empty()) {
    work.sections.push_back(std::move(activities));
  }
}

}  // namespace molrun::workloads
