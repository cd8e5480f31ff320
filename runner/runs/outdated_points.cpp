#include "runs/outdated_points.hpp"

#include <algorithm>

#include "execution/outputs.hpp"
#include "execution/run_folder.hpp"
#include "execution/staging.hpp"
#include "plan/sweep.hpp"

namespace molrun {
namespace {

// By their sources, so that an input of all points is read once.
using InputDigests = std::map<fs::path, std::string>;

bool is_up_to_date(const Record& point, const Task& task, InputDigests& digests) {
  const auto digest_now = [&](const Input& input) {
    const auto [entry, is_new] = digests.try_emplace(input.source);
    if (is_new) {
      entry->second = digest_of_input(input, is_present(input.source) ? input.source : input.path, task);
    }
    return entry->second;
  };
  return std::ranges::equal(point.inputs, task.facts.inputs, {}, &InputRecord::sha256, digest_now) &&
         !outputs_have_changed(point);
}

}  // namespace

void requeue_outdated_points(const Task& task, Record& sweep, const World& world, bool all) {
  const auto has_begun = [](const PointRecord& point) {
    return point.status != Status::queued || point.outdated_session > 0;
  };
  if (std::ranges::none_of(sweep.points, has_begun)) return;
  InputDigests digests;
  for (const InputRecord& input : sweep.inputs) digests[input.source] = input.sha256;
  plan_points(task, world, [&](int number, const PlannedRun& planned) {
    const Task& own = planned.task;
    PointRecord& point = sweep.points.at(static_cast<std::size_t>(number));
    const RunFolder run(own.facts.folder);
    if (run.holds_run() &&
        (point.status != Status::succeeded || (!all && is_up_to_date(run.read(), own, digests)))) {
      return;
    }
    point = {.values = point.values, .folder = point.folder, .outdated_session = run.last_session()};
  });
}

}  // namespace molrun
