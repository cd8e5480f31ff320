#include "schedulers/sweeps.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "plan/sweep.hpp"
#include "support/console.hpp"
#include "support/signals.hpp"

namespace molrun {
namespace {

std::string describe(const PointRecord& point) {
  Strings settings;
  for (const auto& [name, value] : point.values) settings.push_back(join({name, value}, "="));
  return "point " + point.folder.filename().string() + " (" + join(settings, " ") + ")";
}

}  // namespace

std::pair<Request, Recipe> point_request(const Record& sweep, int point) {
  auto [request, recipe] = frozen_request(sweep);
  request.parent = sweep.folder;
  return {at_point(request, recipe, point), recipe};
}

Session point_session(const Record& sweep, int point, const Task& task) {
  const RunFolder run(task.facts.folder);
  Session session = run.holds_run()
                        ? Session{.run = run, .number = run.last_session() + 1, .record = run.read()}
                        : first_session(fmt::format("{}-{}", sweep.id, point), task);
  open_session(session.record, task);
  session.record.jobs.clear();
  session.record.submitted = false;
  return session;
}

void run_points(const Task& task, Session& session, const World& world) {
  Record& sweep = session.record;
  const bool has_changed = take_inputs(task, session);
  describe_task(task, sweep);
  read_points(sweep);
  session.save();
  for (int number = 0; number < std::ssize(sweep.points); ++number) {
    const PointRecord& point = sweep.points[static_cast<std::size_t>(number)];
    if (point.status == Status::succeeded && !has_changed) continue;
    say(describe(point));
    const auto [request, recipe] = point_request(sweep, number);
    Task own = survey(request, recipe, point_folder(sweep.folder, number), world);
    Session child = point_session(sweep, number, own);
    if (!child.run.claim_session(child.number, child.record)) {
      fail(Fault::usage, "another molrun is at work on " + describe(point), "let it finish");
    }
    const Outcome outcome = see_through(child, [&] { run_steps(own, child, world); });
    if (outcome.record.error) complain(*outcome.record.error);
    if (outcome.exit_code <= 128) continue;
    read_points(sweep);
    throw Stopped(outcome.exit_code - 128);
  }
  read_points(sweep);
  sum_up(sweep);
  if (sweep.error) throw Error(Fault::work, *sweep.error);
}

void read_points(Record& sweep) {
  for (PointRecord& point : sweep.points) {
    const RunFolder run(sweep.folder / point.folder);
    if (!run.holds_run()) continue;
    or_warn([&] {
      const Record record = run.read();
      std::tie(point.status, point.reason, point.metrics) =
          std::tie(record.status, record.reason, record.metrics);
    });
  }
}

void sum_up(Record& sweep) {
  std::map<Status, int> counts;
  for (const PointRecord& point : sweep.points) ++counts[point.status];
  Strings parts;
  for (const auto& [status, count] : counts) parts.push_back(fmt::format("{} {}", count, to_text(status)));
  sweep.headline = count_of(std::ssize(sweep.points), "point") + ": " + join(parts, ", ");
  if (counts.contains(Status::queued) || counts.contains(Status::running)) {
    sweep.status = counts[Status::queued] == std::ssize(sweep.points) ? Status::queued : Status::running;
    return;
  }

  sweep.status = Status::succeeded;
  sweep.reason.reset();
  sweep.error.reset();
  // The last that occurs counts.
  for (const Status status : {Status::interrupted, Status::failed, Status::cancelled}) {
    const auto point = std::ranges::find(sweep.points, status, &PointRecord::status);
    if (point == sweep.points.end()) continue;
    sweep.status = status;
    sweep.reason = point->reason;
    sweep.error = {
        fmt::format("{} of {} did not succeed; {} is {}",
                    std::ssize(sweep.points) - counts[Status::succeeded],
                    count_of(std::ssize(sweep.points), "point"), describe(*point), to_text(status)),
        "see why with: molrun status " + shell_quote((sweep.folder / point->folder).string()) +
            "; molrun resume runs those again"};
  }
  if (sweep.status == Status::cancelled) sweep.error.reset();
}

}  // namespace molrun
