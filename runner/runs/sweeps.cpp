#include "runs/sweeps.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "execution/gpu_slots.hpp"
#include "execution/provision.hpp"
#include "plan/sweep.hpp"
#include "runs/outdated_points.hpp"
#include "support/console.hpp"
#include "support/signals.hpp"

namespace molrun {
namespace {

constexpr int not_started = 125;  // a forked point's exit code

std::string describe(const PointRecord& point) {
  Strings settings;
  for (const auto& [name, value] : point.values) settings.push_back(join({name, value}, "="));
  return "point " + point.folder.filename().string() + " (" + join(settings, " ") + ")";
}

const PointRecord& point_of(const Record& sweep, int number) {
  return sweep.points.at(static_cast<std::size_t>(number));
}

[[noreturn]] void reject_busy(const Record& sweep, int number) {
  fail(Fault::usage, "another molrun is at work on " + describe(point_of(sweep, number)), "let it finish");
}

// `on_start` is called once any failure would go on the point's own record.
Outcome run_point(const Record& sweep, int number, const World& world,
                  const std::function<void()>& on_start) {
  const auto [request, recipe] = point_request(sweep, number);
  Task own = survey(request, recipe, point_folder(sweep.folder, number), world);
  Session child = point_session(sweep, number, own);
  if (!child.run.claim_session(child.number, child.record)) reject_busy(sweep, number);
  on_start();
  return run_session(child, [&] { run_steps(own, child, world); });
}

// Both return the signal that stopped them, or 0.
int run_in_turn(const Record& sweep, const std::vector<int>& points, const World& world) {
  for (const int number : points) {
    say(describe(point_of(sweep, number)));
    const Outcome outcome = run_point(sweep, number, world, [] {});
    if (outcome.record.error) complain(*outcome.record.error);
    if (outcome.exit_code > 128) return outcome.exit_code - 128;
  }
  return 0;
}

// A copy of this molrun runs the point in silence, and stops if this one dies.
pid_t fork_point(const Record& sweep, int number, const World& world) {
  const pid_t child = ::fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a point");
  if (child > 0) return child;
  try {
    ::prctl(PR_SET_PDEATHSIG, SIGTERM);
    ::_exit(run_point(sweep, number, world, [] {
              ::dup2(File("/dev/null", O_WRONLY).descriptor(), STDERR_FILENO);
            }).exit_code);
  } catch (const std::exception&) {
    complain(current_error().problem());
    ::_exit(not_started);
  }
}

void tell_outcome(const Record& sweep, int number) {
  const PointRecord& point = point_of(sweep, number);
  or_warn([&] {
    const Record record = RunFolder(sweep.folder / point.folder).read();
    say(describe(point) + ": " +
        (record.status == Status::succeeded && !record.headline.empty() ? record.headline
                                                                        : to_text(record.status)));
    if (record.error) complain(*record.error);
  });
}

// One more than there are GPUs, so that its work on the CPUs is done by the time that a GPU comes free.
int run_side_by_side(Task& task, Session& session, const std::vector<int>& points, const World& world) {
  const Record& sweep = session.record;
  const int gpus = task.asked.gpus.value_or(task.recipe.gpus);
  make_gpu_slots(sweep.folder, gpus);
  provide_software(task.execution, task.request, world, session.run.image_log());
  std::map<pid_t, int> running;
  auto next = points.begin();
  int stop = 0;
  bool are_all_started = true;
  while (!running.empty() || (stop == 0 && next != points.end())) {
    for (; stop == 0 && next != points.end() && std::ssize(running) <= gpus; ++next) {
      say(describe(point_of(sweep, *next)));
      running[fork_point(sweep, *next, world)] = *next;
    }
    if (const int signal = wait_for_signal(Milliseconds(250))) {
      stop = signal;
      for (const auto& [child, number] : running) ::kill(child, signal);
    }
    std::erase_if(running, [&](const auto& child) {
      int status = 0;
      if (::waitpid(child.first, &status, WNOHANG) == 0) return false;
      are_all_started &= !WIFEXITED(status) || WEXITSTATUS(status) != not_started;
      tell_outcome(sweep, child.second);
      return true;
    });
  }
  if (stop == 0 && !are_all_started) {
    fail(Fault::work, "not every point could be started", "molrun resume tries those again");
  }
  return stop;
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
                        ? next_session(run, run.last_session(), run.read())
                        : first_session(fmt::format("{}-{}", sweep.id, point), task);
  // It may have been resumed by itself.
  if (const Record& last = session.record; session.number > 1 && is_live(last.status) && !last.submitted &&
                                           liveness(last.process) == Liveness::alive) {
    reject_busy(sweep, point);
  }
  open_session(session.record, task);
  session.record.jobs.clear();
  session.record.submitted = false;
  return session;
}

void run_points(Task& task, Session& session, const World& world) {
  Record& sweep = session.record;
  const bool has_changed = take_inputs(task, session);
  describe_task(task, sweep);
  read_points(sweep);
  requeue_outdated_points(task, sweep, world, has_changed);
  session.save();
  std::vector<int> points;
  for (int number = 0; number < std::ssize(sweep.points); ++number) {
    if (point_of(sweep, number).status != Status::succeeded) points.push_back(number);
  }
  const int signal = is_batch(task.asked) ? run_side_by_side(task, session, points, world)
                                          : run_in_turn(sweep, points, world);
  read_points(sweep);
  if (signal != 0) throw Stopped(signal);
  sum_up(sweep);
  if (sweep.error) throw Error(Fault::work, *sweep.error);
}

void read_points(Record& sweep) {
  for (PointRecord& point : sweep.points) {
    const RunFolder run(sweep.folder / point.folder);
    if (!run.holds_run() || (point.outdated_session > 0 && run.last_session() <= point.outdated_session)) {
      continue;
    }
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

  sweep.status = counts.contains(Status::paused) ? Status::paused : Status::succeeded;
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
                    std::ssize(sweep.points) - counts[Status::succeeded] - counts[Status::paused],
                    count_of(std::ssize(sweep.points), "point"), describe(*point), to_text(status)),
        "see why with: molrun status " + shell_quote((sweep.folder / point->folder).string()) +
            "; molrun resume runs those again"};
  }
  if (sweep.status == Status::cancelled) sweep.error.reset();
}

}  // namespace molrun
