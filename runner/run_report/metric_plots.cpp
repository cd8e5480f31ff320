#include "run_report/metric_plots.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "report/plot.hpp"

namespace molrun::run_report {
namespace {

constexpr std::size_t most_plots = 40;
constexpr std::size_t most_bars = 60;
constexpr std::size_t most_lines = 6;  // as many as have colours of their own

std::optional<double> real_metric(const Measurement& measurement, const std::string& name) {
  const auto found = measurement.metrics.find(name);
  if (found == measurement.metrics.end() || std::holds_alternative<bool>(found->second) ||
      std::holds_alternative<std::string>(found->second)) {
    return std::nullopt;
  }
  return to_number(found->second);
}

Strings metrics_that_differ(const std::vector<Measurement>& measurements) {
  std::map<std::string, std::set<double>> values;
  for (const Measurement& measurement : measurements) {
    for (const std::string& name : keys_of(measurement.metrics)) {
      const auto number = real_metric(measurement, name);
      if (number && !measurement.settings.contains(name)) values[name].insert(*number);
    }
  }
  std::erase_if(values, [](const auto& metric) {
    return metric.second.size() < 2 || metric.first.ends_with("_error");
  });
  return keys_of(values);
}

// Empty if no setting is a number that makes lines. A seed is only a name.
std::string choose_x_axis(const std::vector<Measurement>& measurements) {
  std::pair<std::size_t, std::string> best{1, ""};
  for (const std::string& name : keys_of(measurements.front().settings)) {
    std::set<std::optional<double>> values;
    std::set<std::string> lines;
    for (Measurement measurement : measurements) {
      values.insert(parse_number(measurement.settings[name]));
      measurement.settings.erase(name);
      lines.insert(label_of(measurement.settings));
    }
    if (!values.contains(std::nullopt) && !is_one_of(name, {"seed", ""}) && lines.size() <= most_lines &&
        values.size() > best.first) {
      best = {values.size(), name};
    }
  }
  return best.second;
}

std::string line_plot(const std::vector<Measurement>& measurements, const std::string& axis,
                      const std::string& metric) {
  std::map<std::string, std::multimap<double, double>> lines;
  for (const Measurement& measurement : measurements) {
    auto others = measurement.settings;
    const double x = parse_number(others.extract(axis).mapped()).value_or(0);
    if (const auto y = real_metric(measurement, metric)) lines[label_of(others)].emplace(x, *y);
  }
  analysis::LinePlot plot{axis, metric};
  for (const auto& [label, points] : lines) {
    analysis::Series& series = plot.series.emplace_back(analysis::Series{label});
    for (const auto& [x, y] : points) {
      series.x.push_back(x);
      series.y.push_back(y);
    }
  }
  return report::render_svg(plot);
}

// Too many for bars are drawn as a line over their places in the list.
std::string bar_plot(const std::vector<Measurement>& measurements, const std::string& metric) {
  std::vector<report::Bar> bars;
  analysis::Series series;
  for (double place = 0; const Measurement& measurement : measurements) {
    if (const auto value = real_metric(measurement, metric)) {
      bars.push_back({label_of(measurement.settings), *value});
      series.x.push_back(place);
      series.y.push_back(*value);
    }
    ++place;
  }
  return bars.size() <= most_bars ? report::render_svg(metric, bars)
                                  : report::render_svg(analysis::LinePlot{"point", metric, {series}});
}

}  // namespace

std::string label_of(const std::map<std::string, std::string>& settings) {
  Strings parts;
  for (const auto& [name, value] : settings) parts.push_back(name.empty() ? value : join({name, value}, "="));
  return join(parts, " ");
}

void add_metric_plots(report::Document& document, const std::vector<Measurement>& measurements,
                      const std::string& first) {
  Strings metrics = metrics_that_differ(measurements);
  if (metrics.empty()) return;
  std::stable_partition(metrics.begin(), metrics.end(),
                        [&](const std::string& name) { return name == first; });
  report::Section section{.title = "Each metric that differs"};
  if (metrics.size() > most_plots) {
    section.note = fmt::format("The first {} of {}.", most_plots, metrics.size());
  }
  metrics.resize(std::min(metrics.size(), most_plots));
  const std::string axis = choose_x_axis(measurements);
  for (const std::string& metric : metrics) {
    document.files[section.pictures.emplace_back("metrics/" + metric + ".svg")] =
        axis.empty() ? bar_plot(measurements, metric) : line_plot(measurements, axis, metric);
  }
  document.sections.push_back(section);
}

}  // namespace molrun::run_report
