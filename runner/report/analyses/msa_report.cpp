#include "report/analyses/msa_report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/statistics.hpp"
#include "report/csv.hpp"
#include "report/plot.hpp"

namespace molrun::report {
namespace {

// The Neff of whole rows says little about a complex, so the headline gives each chain's.
void add_chain_table(const analysis::ComplexMsa& result, AnalysisReport& report) {
  Table table{.header = {"chain", "length", "copies", "sequences", "Neff"}};
  Strings neffs;
  for (const auto& [name, copies, msa] : result.chains) {
    table.rows.push_back({name, std::to_string(msa.query.size()), std::to_string(copies),
                          std::to_string(msa.depth), fmt::format("{:.1f}", msa.neff)});
    neffs.push_back(table.rows.back().back());
  }
  report.document.headline = fmt::format("{}, Neff by chain {} at {:g}% identity",
                                         count_of(static_cast<std::int64_t>(result.whole.depth), "sequence"),
                                         join(neffs, " / "), 100 * result.whole.identity);
  report.document.sections.insert(report.document.sections.begin(), {.title = "Chains", .table = table});
  report.files["chains.csv"] = render_csv(table);
}

}  // namespace

AnalysisReport msa_report(const analysis::ComplexMsa& result, const fs::path& file) {
  const analysis::MsaResult& msa = result.whole;
  std::vector<double> borders;
  double lowest_neff = INFINITY;
  for (const analysis::ChainMsa& chain : result.chains) {
    borders.push_back((borders.empty() ? 0.5 : borders.back()) + static_cast<double>(chain.msa.query.size()));
    lowest_neff = std::min(lowest_neff, chain.msa.neff);
  }
  borders.pop_back();
  Table table{.header = {"position", "residue", "sequences", "neff"}};
  analysis::Series coverage{.label = "all", .y = {msa.coverage.begin(), msa.coverage.end()}};
  for (std::size_t i = 0; i < msa.query.size(); ++i) {
    coverage.x.push_back(static_cast<double>(i + 1));
    table.rows.push_back({std::to_string(i + 1),
                          {msa.query[i]},
                          std::to_string(msa.coverage[i]),
                          fmt::format("{:.3f}", msa.residue_neff[i])});
  }
  const analysis::LinePlot plot{.x_label = "residue of the query",
                                .y_label = "sequences",
                                .series = {coverage, {"effective (Neff)", coverage.x, msa.residue_neff}},
                                .y_range = analysis::Interval{0, 1.05 * std::ranges::max(coverage.y)},
                                .borders = borders};
  const auto spread = [](const std::vector<double>& values) {
    const auto [median, least, most] = analysis::dispersion_of(values);
    return fmt::format("{:.0f} in the median, from {:.0f} to {:.0f}", median, least, most);
  };
  const Section section{
      .title = "Coverage in " + printable((file.is_absolute() ? file.filename() : file).string()),
      .table = {.rows = {{"length", count_of(std::ssize(msa.query), "residue")},
                         {"sequences at a residue", spread(coverage.y)},
                         {"Neff at a residue", spread(msa.residue_neff)}}},
      .pictures = {"coverage.svg"}};
  const auto depth = static_cast<std::int64_t>(msa.depth);
  AnalysisReport report{
      .document = {.title = file.filename(),
                   .headline = fmt::format("{}, Neff {:.1f} at {:g}% identity", count_of(depth, "sequence"),
                                           msa.neff, 100 * msa.identity),
                   .sections = {section}},
      .metrics = {{"depth", depth},
                  {"length", std::ssize(msa.query)},
                  {"neff", msa.neff},
                  {"lowest_neff", lowest_neff}},
      .files = {{"coverage.csv", render_csv(table)}, {"coverage.svg", render_svg(plot)}}};
  if (result.chains.size() > 1) add_chain_table(result, report);
  return report;
}

}  // namespace molrun::report
