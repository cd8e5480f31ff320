#include "runs/outdated_points.hpp"

#include <algorithm>

#include "execution/outputs.hpp"
#include "execution/run_folder.hpp"
#include "execution/staging.hpp"
#include "plan/sweep.hpp"

namespace molrun::runs {
namespace {

bool is_up_to_date(const execution::Record& point, const plan::Task& task, execution::InputDigests& digests) {
  const auto digest_now = [&](const plan::Input& input) {
    const auto [entry, is_new] = digests.try_emplace(input.source);
    if (is_new) {
      entry->second =
          execution::digest_of_input(input, is_present(input.source) ? input.source : input.path, task);
    }
    return entry->second;
  };
  return std::ranges::equal(point.inputs, task.facts.inputs, {}, &execution::InputRecord::sha256,
                            digest_now) &&
         point.request.upstream == task.request.upstream &&
         point.request.extended_length == task.request.extended_length &&
         !execution::outputs_have_changed(point) &&
         execution::changed_inputs_of_children(point, task, digests).empty();
}

}  // namespace

void requeue_outdated_points(const plan::Task& task, execution::Record& sweep, const plan::World& world,
                             bool all) {
  const auto has_begun = [](const execution::PointRecord& point) {
    return point.status != execution::Status::queued || point.outdated_session > 0;
  };
  if (std::ranges::none_of(sweep.points, has_begun)) return;
  execution::InputDigests digests;
  for (const execution::InputRecord& input : sweep.inputs) digests[input.source] = input.sha256;
  plan::plan_points(task, world, [&](int number, const plan::PlannedRun& planned) {
    const plan::Task& own = planned.task;
    execution::PointRecord& point = sweep.points.at(static_cast<std::size_t>(number));
    const execution::RunFolder run(own.facts.folder);
    if (run.holds_run() &&
        (point.status != execution::Status::succeeded || (!all && is_up_to_date(run.read(), own, digests)))) {
      return;
    }
    point = {.values = point.values, .folder = point.folder, .outdated_session = run.last_session()};
  });
}

}  // namespace molrun::runs
