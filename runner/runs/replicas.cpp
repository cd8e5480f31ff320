#include "runs/replicas.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "plan/sweep.hpp"

namespace molrun::runs {
namespace {

// By metric, its value in each replica.
using Samples = std::map<std::string, std::vector<Value>>;

std::pair<double, double> mean_and_error(const std::vector<Value>& values) {
  const auto count = static_cast<double>(values.size());
  double mean = 0;
  double squares = 0;
  for (const Value& value : values) mean += to_number(value).value_or(0) / count;
  for (const Value& value : values) squares += std::pow(to_number(value).value_or(0) - mean, 2);
  const auto rounded = [](double number) { return parse_number(fmt::format("{:.6g}", number)).value_or(0); };
  return {rounded(mean), rounded(std::sqrt(squares / (count - 1) / count))};
}

// A replica's own errors are left out, since frames that follow each other are not independent.
Values average(const Samples& samples, const std::string& setting, Table& table) {
  Values means;
  for (const auto& [name, values] : samples) {
    if (name.ends_with("_error") || name == plan::other_load_metric) continue;
    if (std::ranges::count(values, values[0]) == std::ssize(values)) {
      means[name] = values[0];
    } else if (std::holds_alternative<double>(values[0]) || std::holds_alternative<std::int64_t>(values[0])) {
      const auto [mean, error] = mean_and_error(values);
      means.insert({{name, mean}, {name + "_error", error}});
      table.rows.push_back(
          {setting + name, to_text(mean), fmt::format("{:.2g}", error), std::to_string(values.size())});
    }
  }
  return means;
}

}  // namespace

void average_replicas(execution::Record& sweep) {
  const plan::Axis* axis = plan::find_replica_axis(sweep.request);
  if (axis == nullptr) return;
  std::map<std::string, Samples> by_setting;
  std::int64_t count = 0;
  for (const execution::PointRecord& point : sweep.points) {
    if (point.status != execution::Status::succeeded) continue;
    ++count;
    std::string setting;
    for (const auto& [name, value] : point.values) {
      if (name != axis->name) setting += fmt::format("{}={} ", name, value);
    }
    for (const auto& [name, value] : point.metrics) by_setting[setting][name].push_back(value);
  }
  Table table{.header = {"metric", "mean", "standard error", "replicas"}};
  for (const auto& [setting, samples] : by_setting) {
    const Values means = average(samples, setting, table);
    if (setting.empty()) sweep.metrics = means;
  }
  sweep.sections = {{.title = "Between the replicas", .table = table, .is_result = true}};
  if (sweep.request.sweep.size() > 1) return;
  sweep.metrics["replicas"] = count;
  sweep.headline = replace_all(sweep.headline, " points: ", " replicas: ");
}

}  // namespace molrun::runs
