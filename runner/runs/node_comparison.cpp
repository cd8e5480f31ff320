#include "runs/node_comparison.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "execution/run_folder.hpp"
#include "plan/node_axis.hpp"
#include "support/console.hpp"

namespace molrun::runs {
namespace {

// One node's line in the table.
struct NodeRow {
  std::string name;
  std::string verdict;  // pass, fail or not checked
  Strings speeds;
  Strings reasons;
};

NodeRow row_of(const execution::PointRecord& point, const fs::path& sweep_folder) {
  NodeRow row{.name = point.values.at(plan::node_axis), .verdict = "pass"};
  if (point.status == execution::Status::succeeded) return row;
  row.verdict = point.status == execution::Status::cancelled ? "not checked" : "fail";
  row.reasons = {
      fmt::format("its job is {} ({})", to_text(point.status), point.reason.value_or("no reason"))};
  if (const execution::RunFolder run(sweep_folder / point.folder); run.holds_run()) {
    or_warn([&] {
      if (const auto error = run.read().error) row.reasons = {error->message};
    });
  }
  return row;
}

// Points that differ in another axis are not compared.
std::string group_of(const execution::PointRecord& point) {
  std::string group = text_in(point.metrics, plan::hardware_metric);
  for (const auto& [name, value] : point.values) {
    if (name != plan::node_axis) group += "\n" + value;
  }
  return group;
}

void add_speeds(const plan::SpeedCheck& check, const std::vector<execution::PointRecord>& points,
                std::vector<NodeRow>& rows) {
  std::vector<plan::Speed> speeds;
  std::vector<NodeRow*> measured;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const auto speed = number_in(points[i].metrics, check.metric);
    rows[i].speeds.push_back(speed ? fmt::format("{:g}", *speed) : "-");
    if (!speed) continue;
    speeds.push_back({group_of(points[i]), *speed});
    measured.push_back(&rows[i]);
  }
  const auto medians = plan::find_outliers(speeds, check.tolerance);
  for (std::size_t i = 0; i < medians.size(); ++i) {
    if (!medians[i]) continue;
    measured[i]->verdict = "fail";
    measured[i]->speeds.back() += " SLOW";
    measured[i]->reasons.push_back(check.title + ": " + plan::describe_outlier(speeds[i].value, *medians[i]));
  }
}

Strings nodes_with(const std::string& verdict, const std::vector<NodeRow>& rows) {
  Strings names;
  for (const NodeRow& row : rows) {
    if (row.verdict == verdict) names.push_back(row.name);
  }
  return names;
}

void give_verdict(execution::Record& sweep, const std::vector<NodeRow>& rows) {
  const Strings passed = nodes_with("pass", rows);
  const Strings failed = nodes_with("fail", rows);
  const Strings unchecked = nodes_with("not checked", rows);
  sweep.metrics = {{"nodes_passed", join(passed, ",")},
                   {"nodes_failed", join(failed, ",")},
                   {"nodes_unchecked", join(unchecked, ",")}};
  sweep.headline = fmt::format("{} of {} passed", passed.size(), count_of(std::ssize(rows), "node"));
  if (!failed.empty()) sweep.headline += "; failed: " + first_few(failed);
  if (!unchecked.empty()) sweep.headline += "; not checked: " + first_few(unchecked);
  if (failed.empty() || sweep.status == execution::Status::cancelled) return;
  const NodeRow& first = *std::ranges::find(rows, "fail", &NodeRow::verdict);
  sweep.status = execution::Status::failed;
  sweep.reason = "step_failed";
  sweep.error = {fmt::format("{} failed; {}: {}", count_of(std::ssize(failed), "node"), first.name,
                             first.reasons.front()),
                 "each node has its report in " + (sweep.folder / "points").string() +
                     "; to check some again: --sweep node=" + join(failed, ",") +
                     (passed.empty() ? "" : "," + passed.front())};
}

}  // namespace

void compare_nodes(execution::Record& sweep) {
  const plan::Axis* axis = find_named(sweep.request.sweep, plan::node_axis);
  if (axis == nullptr || !execution::is_check(sweep) || sweep.status == execution::Status::paused) return;
  std::vector<NodeRow> rows;
  rows.reserve(sweep.points.size());
  for (const execution::PointRecord& point : sweep.points) rows.push_back(row_of(point, sweep.folder));
  Table table{.header = {"node", "point", "verdict", "hardware"}};
  for (const plan::SpeedCheck& check : sweep.speed_checks) {
    if (std::ranges::none_of(sweep.points,
                             [&](const auto& point) { return point.metrics.contains(check.metric); })) {
      continue;
    }
    table.header.push_back(check.title);
    add_speeds(check, sweep.points, rows);
  }
  for (const auto& [name, why] : axis->left_out) rows.push_back({name, "not checked", {}, {why}});
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const bool is_point = i < sweep.points.size();
    Strings& cells = table.rows.emplace_back(
        Strings{rows[i].name, is_point ? std::to_string(i) : "", rows[i].verdict,
                is_point ? text_in(sweep.points[i].metrics, plan::hardware_metric) : ""});
    append(cells, rows[i].speeds);
    cells.resize(table.header.size(), "-");
    cells.push_back(join(rows[i].reasons, "; "));
  }
  table.header.emplace_back("reason");
  sweep.sections = {{.title = "Nodes", .table = table, .is_result = true}};
  give_verdict(sweep, rows);
}

}  // namespace molrun::runs
