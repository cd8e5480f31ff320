#include "report/analyses/msa_report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/statistics.hpp"
#include "report/csv.hpp"
#include "report/plot.hpp"

namespace molrun::report {

AnalysisReport msa_report(const analysis::MsaResult& msa, const fs::path& file) {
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
                                .y_range = analysis::Interval{0, 1.05 * std::ranges::max(coverage.y)}};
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
  return {.document = {.title = file.filename(),
                       .headline = fmt::format("{}, Neff {:.1f} at {:g}% identity",
                                               count_of(depth, "sequence"), msa.neff, 100 * msa.identity),
                       .sections = {section}},
          .metrics = {{"depth", depth}, {"length", std::ssize(msa.query)}, {"neff", msa.neff}},
          .files = {{"coverage.csv", render_csv(table)}, {"coverage.svg", render_svg(plot)}}};
}

}  // namespace molrun::report
