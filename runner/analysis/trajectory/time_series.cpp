#include "analysis/trajectory/time_series.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace molrun::analysis {

std::string format_nm(double length) { return fmt::format("{:.4f} nm", length); }

std::string format_ps(double time) { return fmt::format("{:.10g}", std::round(time * 1000) / 1000); }

MeasureResults time_series_results(const std::string& name, const XvgHeader& header, const std::string& unit,
                                   const RowSource& rows, const FramesRead& frames) {
  // The plot has up to 600 stretches of frames, and shows the lowest and the highest value of each.
  const std::size_t stretch = (frames.count + 599) / 600;
  Series series;
  std::size_t count = 0;
  double sum = 0;
  double last = 0;
  rows([&](double time, std::span<const double> values) {
    last = values[0];
    sum += last;
    if (count++ % stretch == 0) {
      series.x.insert(series.x.end(), 2, frames.is_in_order ? time : static_cast<double>(count));
      series.y.insert(series.y.end(), 2, last);
    }
    series.y.end()[-2] = std::min(series.y.end()[-2], last);
    series.y.back() = std::max(series.y.back(), last);
  });
  const double mean = sum / static_cast<double>(count);
  const auto [least, most] = std::ranges::minmax(series.y);
  const auto with_unit = [&](double value) { return fmt::format("{:.4f} {}", value, unit); };
  return {
      .metrics = {{name + "_mean", mean}, {name + "_last", last}},
      .files = {{name + ".xvg", xvg_file(header, rows)}},
      .section = {
          .title = header.title,
          .table = {.rows = {{"mean", with_unit(mean)},
                             {"range", fmt::format("{:.4f} to {}", least, with_unit(most))},
                             {"last", with_unit(last)}}},
          .plots = {{name, LinePlot{frames.is_in_order ? time_label : "Frame", header.y_label, {series}}}}}};
}

}  // namespace molrun::analysis
