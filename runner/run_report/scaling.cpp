#include "run_report/scaling.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "plan/scaling_curve.hpp"
#include "plan/step.hpp"
#include "report/numbers.hpp"

namespace molrun::run_report {
namespace {

constexpr double least_efficiency = 0.7;  // that is still worth its GPUs or cores

struct Point {
  std::string series;  // the values of the axes that are no size
  std::string label;   // those of all
  double size = 0;
  double gpus = 0;  // these two of all nodes
  double cpus = 0;
  std::optional<double> speed;
  std::optional<double> efficiency;
  bool was_shared = false;  // other work ran on its CPUs or GPUs
};

// What is swept of the nodes, and of their GPUs or else their CPUs.
Strings size_axes(const execution::Record& sweep) {
  Strings axes;
  for (const char* name : {"nodes", find_named(sweep.request.sweep, "gpus") != nullptr ? "gpus" : "cpus"}) {
    if (find_named(sweep.request.sweep, name) != nullptr) axes.emplace_back(name);
  }
  return axes;
}

Point read_point(const execution::PointRecord& record, const execution::Record& sweep) {
  const auto count = [&](const std::string& name, std::optional<int> asked, int otherwise) {
    const auto used = number_in(record.metrics, name);
    return parse_number(variable(record.values, name)).value_or(used.value_or(asked.value_or(otherwise)));
  };
  const plan::Request& request = sweep.request;
  const double nodes = count("nodes", request.nodes, 1);
  Point point{.size = 1,
              .gpus = nodes * count("gpus", request.gpus, 0),
              .cpus = nodes * count("cpus", request.cpus, 0)};
  Strings all;
  Strings others;
  for (const auto& [name, value] : record.values) {
    all.push_back(join({name, value}, "="));
    if (is_one_of(name, size_axes(sweep))) {
      point.size *= parse_number(value).value_or(0);
    } else {
      others.push_back(all.back());
    }
  }
  point.series = join(others, " ");
  point.label = join(all, " ");
  const auto speed = number_in(record.metrics, sweep.rate->metric);
  if (record.status == execution::Status::succeeded && speed > 0) point.speed = speed;
  point.was_shared = text_in(record.metrics, plan::cpus_shared_metric) == "true" ||
                     text_in(record.metrics, "gpus_shared") == "true";
  return point;
}

// Against the smallest size of each series that has a speed.
std::vector<analysis::Series> add_efficiencies(std::vector<Point>& points) {
  std::map<std::string, std::multimap<double, Point*>> by_series;
  for (Point& point : points) {
    if (point.speed && point.size > 0) by_series[point.series].emplace(point.size, &point);
  }
  std::vector<analysis::Series> all;
  for (const auto& [name, by_size] : by_series) {
    const double ideal = *by_size.begin()->second->speed / by_size.begin()->first;
    analysis::Series& series = all.emplace_back(analysis::Series{name.empty() ? "measured" : name});
    for (const auto& [size, point] : by_size) {
      point->efficiency = *point->speed / size / ideal;
      series.x.push_back(size);
      series.y.push_back(*point->speed);
    }
  }
  if (all.size() == 1) {
    analysis::Series ideal{"at 100% efficiency", all[0].x};
    for (const double size : ideal.x) ideal.y.push_back(size * all[0].y[0] / all[0].x[0]);
    all.push_back(ideal);
  }
  return all;
}

std::string advice_for(const std::vector<Point>& points, const std::string& unit, bool has_sizes) {
  const Point& best = *std::ranges::max_element(points, {}, [](const Point& point) {
    return point.efficiency.value_or(1) >= least_efficiency ? point.speed.value_or(0) : 0;
  });
  if (!best.speed) return "";
  return fmt::format(
      "{} is recommended: at {} {}/day, the fastest{}", best.label, *best.speed, unit,
      has_sizes ? fmt::format(" with an efficiency of {:.0f}% or more", 100 * least_efficiency) : "");
}

void add_metric_columns(Table& table, const Strings& metrics, const execution::Record& sweep) {
  append(table.header, metrics);
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    const Values& values = sweep.points[i].metrics;
    for (const std::string& name : metrics) {
      table.rows[i].push_back(values.contains(name) ? report::for_display(values.at(name)) : "");
    }
  }
}

// Conditions that differ get a column beside the speeds, so that they are not overlooked.
void add_conditions(Scaling& scaling, const execution::Record& sweep, const plan::Rate& rate) {
  std::vector<plan::CurvePoint> curve;
  curve.reserve(sweep.points.size());
  for (const execution::PointRecord& point : sweep.points) curve.push_back({point.values, point.metrics});
  scaling.changes = plan::describe_changes(rate, curve);
  add_metric_columns(scaling.table, plan::changing_conditions(rate, curve), sweep);

  Strings known = rate.details;
  append(known, keys_of(rate.conditions));
  std::erase_if(known, [&](const std::string& name) {
    return std::ranges::none_of(
        curve, [&](const plan::CurvePoint& point) { return point.conditions.contains(name); });
  });
  if (known.empty()) return;
  scaling.conditions.header = names_of(sweep.request.sweep);
  for (Strings row : scaling.table.rows) {
    row.resize(sweep.request.sweep.size());
    scaling.conditions.rows.push_back(row);
  }
  add_metric_columns(scaling.conditions, known, sweep);
}

}  // namespace

std::optional<Scaling> scaling_of(const execution::Record& sweep) {
  if (!sweep.rate || sweep.points.empty()) return std::nullopt;
  const std::string& unit = sweep.rate->unit;
  std::vector<Point> points;
  points.reserve(sweep.points.size());
  for (const execution::PointRecord& point : sweep.points) points.push_back(read_point(point, sweep));
  const Strings sizes = size_axes(sweep);
  Scaling scaling{.table = {.header = names_of(sweep.request.sweep)},
                  .plot = {join(sizes, " x "), unit + "/day"}};
  if (!sizes.empty()) scaling.plot.series = add_efficiencies(points);
  if (!scaling.plot.series.empty()) {
    double highest = 0;
    for (const analysis::Series& series : scaling.plot.series) {
      highest = std::max(highest, std::ranges::max(series.y));
    }
    scaling.plot.y_range = {0, 1.05 * highest};
  }
  const auto is_input = [&](const plan::Axis& axis) {
    return find_named(sweep.inputs, axis.name) != nullptr;
  };
  if (std::ranges::none_of(sweep.request.sweep, is_input)) {
    scaling.advice = advice_for(points, unit, !sizes.empty());
  }
  Strings shared;
  for (const Point& point : points) {
    if (point.was_shared) shared.push_back(point.label);
  }
  if (!shared.empty()) {
    scaling.is_fair = false;
    scaling.advice += fmt::format("{}other work shared the CPUs or GPUs of {}, so the comparison is not fair",
                                  scaling.advice.empty() ? "" : "; but ", first_few(shared));
  }

  append(scaling.table.header,
         {"status", unit + "/day", "efficiency (%)", "GPU-hours per " + unit, "CPU-hours per " + unit});
  for (std::size_t i = 0; i < points.size(); ++i) {
    const Point& point = points[i];
    const auto hours = [&](double units) {
      return point.speed && units > 0 ? fmt::format("{:.4g}", 24 * units / *point.speed) : "";
    };
    Strings& row = scaling.table.rows.emplace_back();
    for (const plan::Axis& axis : sweep.request.sweep) {
      row.push_back(variable(sweep.points[i].values, axis.name));
    }
    append(row, {to_text(sweep.points[i].status), point.speed ? to_text(*point.speed) : "",
                 point.efficiency ? fmt::format("{:.0f}", 100 * *point.efficiency) : "", hours(point.gpus),
                 hours(point.cpus)});
  }
  add_conditions(scaling, sweep, *sweep.rate);
  return scaling;
}

}  // namespace molrun::run_report
