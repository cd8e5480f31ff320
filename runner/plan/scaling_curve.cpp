#include "plan/scaling_curve.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace molrun::plan {
namespace {

// "gpus=2 nodes=1" for the sizes, or the same for the other axes.
std::string label_of_axes(const CurvePoint& point, bool sizes) {
  Strings parts;
  for (const auto& [name, value] : point.values) {
    if (is_size_axis(name) == sizes) parts.push_back(join({name, value}, "="));
  }
  return join(parts, " ");
}

// "GPU at gpus=1, gpus=2; CPU at gpus=4"
std::string course_of(const std::string& condition, const std::vector<CurvePoint>& curve) {
  Strings order;
  std::map<std::string, Strings> sizes;
  for (const CurvePoint& point : curve) {
    if (!point.conditions.contains(condition)) continue;
    const std::string value = text_in(point.conditions, condition);
    if (!sizes.contains(value)) order.push_back(value);
    sizes[value].push_back(label_of_axes(point, true));
  }
  for (std::string& value : order) value += " at " + first_few(sizes.at(value));
  return join(order, "; ");
}

}  // namespace

bool is_size_axis(const std::string& name) { return is_one_of(name, {"gpus", "cpus", "nodes"}); }

Strings changing_conditions(const Rate& rate, const std::vector<CurvePoint>& points) {
  Strings changing;
  for (const std::string& name : keys_of(rate.conditions)) {
    std::set<std::string> seen;
    for (const CurvePoint& point : points) {
      if (point.conditions.contains(name)) seen.insert(text_in(point.conditions, name));
    }
    if (seen.size() > 1) changing.push_back(name);
  }
  return changing;
}

Strings describe_changes(const Rate& rate, const std::vector<CurvePoint>& points) {
  std::map<std::string, std::vector<CurvePoint>> curves;
  for (const CurvePoint& point : points) curves[label_of_axes(point, false)].push_back(point);
  std::map<std::string, Strings> curves_by_change;
  for (const auto& [label, curve] : curves) {
    for (const std::string& name : changing_conditions(rate, curve)) {
      const std::string change =
          fmt::format("{} changes along the curve: {}", rate.conditions.at(name), course_of(name, curve));
      curves_by_change[change].push_back(label);
    }
  }
  Strings sentences;
  for (const auto& [change, labels] : curves_by_change) {
    sentences.push_back(labels.size() == curves.size() ? change
                                                       : change + " (with " + first_few(labels) + ")");
  }
  return sentences;
}

void PlannedCurve::add(const PlannedRun& run) {
  const auto point = static_cast<int>(points_.size());
  if (!run.plan.rate || run.task.request.swept_sizes.empty() ||
      run.task.facts.folder != point_folder(sweep_.facts.folder, point)) {
    return;
  }
  if (point == 0) rate_ = *run.plan.rate;
  points_.push_back({values_at(sweep_.asked, point), run.plan.conditions});
}

}  // namespace molrun::plan
