// A sweep is one run for each combination of its axes' values. Those are its points.
#pragma once

#include <algorithm>
#include <functional>

#include "plan/plan.hpp"

namespace molrun::plan {

// Reads the text of --sweep: NAME=A,B,C, where a value may be a range such as 1..10.
Axis parse_axis(const std::string& text);

// Checks the axes against the recipe, and makes their paths absolute.
void complete_sweep(Request& request, const catalog::Recipe& recipe, const Strings& datasets);

// Whether the sweep is over prediction targets. Those are not timed, and so may run side by side, one per
// GPU.
inline bool is_batch(const Request& request) {
  return std::ranges::any_of(request.sweep, [](const Axis& axis) { return !axis.targets.empty(); });
}

// Null unless the run has replicas.
inline const Axis* find_replica_axis(const Request& request) {
  const auto axis = std::ranges::find_if(request.sweep, &Axis::are_replicas);
  return axis != request.sweep.end() ? &*axis : nullptr;
}

int count_points(const Request& request);  // 0 without a sweep

// The last axis changes fastest.
std::map<std::string, std::string> values_at(const Request& request, int point);
Request at_point(Request request, const catalog::Recipe& recipe, int point);

fs::path point_folder(const fs::path& sweep_folder, int point);

// A view of one run's task and plan. A request can expand into many runs: the points of a sweep, and the
// steps that are recipes.
struct PlannedRun {
  const Task& task;
  const Plan& plan;
  bool is_like_last = false;  // it has the resources and the files of the point before it
};

// Plans each point. Those with the same resources share one look at the machine. In a batch, a point that
// differs from an earlier one only in its targets' names and sequences is given that point's task and plan.
void plan_points(const Task& sweep, const World& world,
                 const std::function<void(int, const PlannedRun&)>& visit);

}  // namespace molrun::plan
