// What changes, besides the size, along a sweep of GPUs, CPUs or nodes.
#pragma once

#include <vector>

#include "plan/sweep.hpp"

namespace molrun::plan {

// One point of a sweep: its value on each axis, and its conditions as planned or as measured.
struct CurvePoint {
  std::map<std::string, std::string> values;
  Values conditions;
};

// Whether an axis of this name sets how much hardware a point has.
bool is_size_axis(const std::string& name);

// The conditions of the rate that have more than one value among the points.
Strings changing_conditions(const Rate& rate, const std::vector<CurvePoint>& points);

// A sentence for each condition that differs between points which differ only in size.
Strings describe_changes(const Rate& rate, const std::vector<CurvePoint>& points);

// Collects the conditions of a sweep's points as they are planned.
class PlannedCurve {
 public:
  explicit PlannedCurve(const Task& sweep) : sweep_(sweep) {}

  // Runs that are no point of a sweep of sizes are ignored.
  void add(const PlannedRun& run);
  [[nodiscard]] Strings changes() const { return describe_changes(rate_, points_); }

 private:
  const Task& sweep_;
  Rate rate_;
  std::vector<CurvePoint> points_;
};

}  // namespace molrun::plan
