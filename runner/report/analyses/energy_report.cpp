#include "report/analyses/energy_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/plot.hpp"
#include "support/text.hpp"

namespace molrun::report {
namespace {

constexpr std::size_t most_points = 2000;

std::string unit_of(const std::string& term) {
  const std::map<std::string, std::string> units{{"Temperature", "K"},       {"Pressure", "bar"},
                                                 {"Density", "kg/m3"},       {"Volume", "nm3"},
                                                 {"Potential", "kJ/mol"},    {"Kinetic En.", "kJ/mol"},
                                                 {"Total Energy", "kJ/mol"}, {"Conserved En.", "kJ/mol"}};
  return units.contains(term) ? units.at(term) : "";
}

// "total_energy"
std::string key_of(const std::string& term) {
  std::string key = lower_case(term);
  std::ranges::replace_if(
      key, [](unsigned char letter) { return std::isalnum(letter) == 0; }, ' ');
  return join(words(key), "_");
}

}  // namespace

AnalysisReport energy_report(const analysis::Energies& energies, const fs::path& file) {
  AnalysisReport report{.document = {.title = file.filename(),
                                     .headline = fmt::format("{} from {:g} to {:g} ps",
                                                             count_of(std::ssize(energies.times), "frame"),
                                                             energies.times.front(), energies.times.back())}};
  Section section{.title = "Energies", .table = {.header = {"term", "mean", "standard error", "unit"}}};
  for (const analysis::EnergyTerm& term : energies.terms) {
    const std::string key = key_of(term.name);
    const std::string unit = unit_of(term.name);
    section.table.rows.push_back(
        {term.name, fmt::format("{:.6g}", term.mean),
         term.error ? fmt::format("{:g}", std::stod(fmt::format("{:.2g}", *term.error))) : "", unit});
    report.metrics[key] = parse_number(section.table.rows.back()[1]).value_or(term.mean);
    if (term.error) {
      report.metrics[key + "_error"] = parse_number(section.table.rows.back()[2]).value_or(*term.error);
    }
    analysis::Series series;
    for (std::size_t i = 0; i < term.values.size(); i += 1 + term.values.size() / most_points) {
      series.x.push_back(energies.times[i]);
      series.y.push_back(term.values[i]);
    }
    section.pictures.push_back(key + ".svg");
    report.files[key + ".svg"] = render_svg(
        analysis::LinePlot{"Time (ps)", term.name + (unit.empty() ? "" : " (" + unit + ")"), {series}});
  }
  report.document.sections = {section};
  return report;
}

}  // namespace molrun::report
