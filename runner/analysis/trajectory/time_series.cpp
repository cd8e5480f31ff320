#include "analysis/trajectory/time_series.hpp"

#include <fmt/core.h>

#include <cmath>

#include "support/error.hpp"

namespace molrun::analysis {

std::string format_nm(double length) { return fmt::format("{:.4f} nm", length); }

std::string format_ps(double time) { return fmt::format("{:.10g}", std::round(time * 1000) / 1000); }

void TimeSeries::append(Rows& rows) {
  numbers_->append(rows.numbers_);
  rows.numbers_.clear();
}

RowSource TimeSeries::rows() const {
  return [numbers = numbers_, width = width()](const RowVisitor& visit) {
    numbers->for_each_row(width, [&](std::span<const double> row) { visit(row[0], row.subspan(1)); });
  };
}

SeriesSummary TimeSeries::summarise(const FramesRead& frames, const std::vector<std::size_t>& columns) const {
  if (numbers_->size() == 0) {
    fail(Fault::usage, header_.title + ": the selection has no atom in any frame",
         "widen the selection; distances in it are in nm");
  }
  SeriesSummariser summariser(numbers_->size() / width());
  double count = 0;
  rows()([&](double time, std::span<const double> values) {
    double sum = 0;
    for (const std::size_t column : columns) sum += values[column];
    summariser.add(frames.is_in_order ? time : ++count, sum);
  });
  return std::move(summariser).finish();
}

MeasureResults TimeSeries::results(const std::string& name, const std::string& unit,
                                   const FramesRead& frames) const {
  const SeriesSummary summary = summarise(frames);
  MeasureResults results{
      .files = {{name + ".xvg", xvg()}},
      .section = {.title = header_.title,
                  .plots = {{name, plot_over_time(header_.y_label, {summary.outline}, frames)}}}};
  add_summary(results, replace_all(name, "-", "_"), "", unit, summary, frames);
  return results;
}

void add_summary(MeasureResults& results, const std::string& name, const std::string& label,
                 const std::string& unit, const SeriesSummary& summary, const FramesRead& frames) {
  results.metrics.merge(convergence_metrics(name, summary));
  results.metrics.insert({{name + "_mean", summary.mean}, {name + "_last", summary.last}});
  const std::string in_unit = unit.empty() ? "" : " " + unit;
  std::vector<Strings>& rows = results.section.table.rows;
  rows.insert(rows.end(),
              {{label + "mean", format_with_error(summary.mean, summary.error) + in_unit},
               {label + "range", fmt::format("{:.5g} to {:.5g}{}", summary.least, summary.most, in_unit)},
               {label + "last", fmt::format("{:.5g}{}", summary.last, in_unit)},
               {label + "settled", describe_settling(summary, frames.is_in_order ? "ps" : "frames") +
                                       (summary.settled ? in_unit : "")}});
}

LinePlot plot_over_time(const std::string& y_label, std::vector<Series> series, const FramesRead& frames) {
  return {frames.is_in_order ? time_label : "Frame", y_label, std::move(series)};
}

}  // namespace molrun::analysis
