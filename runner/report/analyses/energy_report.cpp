#include "report/analyses/energy_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/analyses/simulation_reading.hpp"
#include "report/csv.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace molrun::report {
namespace {

constexpr std::size_t most_terms_shown_unasked = 12;

// "total_energy"
std::string key_of(const std::string& term) {
  std::string key = lower_case(term);
  std::ranges::replace_if(
      key, [](unsigned char letter) { return std::isalnum(letter) == 0; }, ' ');
  return join(words(key), "_");
}

// Of many terms, the main ones.
Strings keys_to_show(const analysis::Energies& energies, const Strings& asked) {
  Strings known;
  for (const analysis::EnergyTerm& term : energies.terms) known.push_back(key_of(term.name));
  Strings keys;
  for (const std::string& name : asked) {
    if (!is_one_of(keys.emplace_back(key_of(name)), known)) {
      fail(Fault::usage, "--terms: the file has no '" + name + "'", suggest(keys.back(), known));
    }
  }
  if (!keys.empty()) return keys;
  keys = words("potential kinetic_en total_energy conserved_en temperature pressure volume density");
  std::erase_if(keys, [&](const std::string& key) { return !is_one_of(key, known); });
  return known.size() > most_terms_shown_unasked && !keys.empty() ? keys : known;
}

double to_digits(double number, int digits) {
  return parse_number(fmt::format("{:.{}g}", number, digits)).value_or(number);
}

Strings csv_row(const analysis::EnergyTerm& term) {
  const analysis::SeriesSummary& summary = term.summary;
  const auto text = [](double number) { return fmt::format("{:.8g}", number); };
  Strings row{term.name, term.unit, text(summary.mean), text(summary.least), text(summary.most)};
  if (summary.error) append(row, {text(*summary.error), summary.drifts() ? "yes" : "no"});
  if (summary.settled) {
    append(row, {text(summary.settled->start), text(summary.settled->mean), text(summary.settled->error)});
  }
  return row;
}

}  // namespace

AnalysisReport energy_report(const analysis::Energies& energies, const fs::path& file, const Strings& terms) {
  AnalysisReport report{
      .document = {.title = file.filename(),
                   .headline = fmt::format("{} from {:g} to {:g} ps",
                                           count_of(static_cast<std::int64_t>(energies.frames), "frame"),
                                           energies.times.low, energies.times.high)}};
  const Strings shown = keys_to_show(energies, terms);
  Section section{.title = "Energies", .table = {.header = {"term", "mean", "unit", "settled"}}};
  Table all{.header = {"term", "unit", "mean", "lowest", "highest", "standard error", "drifts",
                       "settled from (ps)", "settled mean", "its standard error"}};
  for (const analysis::EnergyTerm& term : energies.terms) {
    const std::string key = key_of(term.name);
    const analysis::SeriesSummary& summary = term.summary;
    all.rows.emplace_back(csv_row(term)).resize(all.header.size());
    report.metrics[key] = to_digits(summary.mean, 6);
    if (summary.error) report.metrics[key + "_error"] = to_digits(*summary.error, 2);
    if (!is_one_of(key, shown)) continue;
    report.metrics.merge(analysis::convergence_metrics(key, summary));
    section.table.rows.push_back({term.name, analysis::format_with_error(summary.mean, summary.error),
                                  term.unit, analysis::describe_settling(summary)});
    add_plot(key,
             {"Time (ps)", term.name + (term.unit.empty() ? "" : " (" + term.unit + ")"), {summary.outline}},
             section, report);
  }
  if (shown.size() < energies.terms.size()) {
    section.note =
        fmt::format("energies.csv has all {} terms, and --terms shows others here.", energies.terms.size());
  }
  section.findings = energy_findings(report.metrics, energies.times.high - energies.times.low);
  report.files["energies.csv"] = render_csv(all);
  if (!energies.warnings.empty()) {
    report.document.sections.push_back({.title = "Warnings", .code = join(energies.warnings, "\n")});
  }
  report.document.sections.push_back(section);
  return report;
}

}  // namespace molrun::report
