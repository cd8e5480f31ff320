#include "runs/sweeps.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <deque>

#include "classes/limits.hpp"
#include "execution/gpu_slots.hpp"
#include "execution/provision.hpp"
#include "plan/sweep.hpp"
#include "runs/child_runs.hpp"
#include "runs/node_comparison.hpp"
#include "runs/outdated_points.hpp"
#include "runs/ranking.hpp"
#include "runs/replicas.hpp"
#include "support/console.hpp"
#include "support/signals.hpp"

namespace molrun::runs {
namespace {

std::string describe(const execution::PointRecord& point) {
  Strings settings;
  for (const auto& [name, value] : point.values) settings.push_back(join({name, value}, "="));
  return "point " + point.folder.filename().string() + " (" + join(settings, " ") + ")";
}

const execution::PointRecord& point_of(const execution::Record& sweep, int number) {
  return sweep.points.at(static_cast<std::size_t>(number));
}

// Such a sweep is there to compare speeds, which points that ran together would spoil.
bool compares_speeds(const plan::Task& sweep) {
  return std::ranges::any_of(sweep.asked.sweep, [&](const plan::Axis& axis) {
    return find_named(sweep.recipe.params, axis.name) == nullptr;
  });
}

// In its latest session, and so without any time in the queue.
double seconds_in_steps(const execution::Record& record) {
  double seconds = 0;
  for (const execution::StepRecord& step : record.steps) {
    seconds += step.started >= record.started ? step.seconds : 0;
  }
  return std::min(seconds, record.seconds);
}

// Runs those points of a sweep that have not succeeded.
class PointRunner {
 public:
  PointRunner(const plan::Task& task, const execution::Session& session, const plan::World& world)
      : task_(task), session_(session), world_(world) {
    for (int number = 0; number < std::ssize(sweep().points); ++number) {
      if (point_of(sweep(), number).status != execution::Status::succeeded) to_start_.push_back(number);
    }
    if (plan::is_batch(task.asked)) execution::make_gpu_slots(sweep().folder, gpus_of_batch());
  }

  // Whatever goes wrong, the points that are running are seen to their end before it is reported.
  void run() {
    while (!pool_.is_empty() || (!failure_ && !to_start_.empty())) {
      try {
        while (const auto ended = pool_.collect()) tell_outcome(*ended);
        if (!failure_ && start_next()) {
          throw_if_stopped();
        } else if (!pool_.is_empty()) {
          pause_or_stop(Milliseconds(1000));
        }
      } catch (const Stopped& stopped) {
        failure_ = std::current_exception();
        pool_.signal_all(stopped.signal);
      } catch (const std::exception&) {
        if (!failure_) failure_ = std::current_exception();
      }
    }
    if (failure_) std::rethrow_exception(failure_);
    if (!are_all_started_) {
      fail(Fault::work, "not every point could be started", "molrun resume tries those again");
    }
  }

 private:
  [[nodiscard]] const execution::Record& sweep() const { return session_.record; }
  [[nodiscard]] int gpus_of_batch() const { return task_.asked.gpus.value_or(task_.recipe.gpus); }

  bool start_next() {
    if (to_start_.empty()) return false;
    if (const auto minutes = static_cast<double>(task_.request.enrolment.most_minutes);
        minutes > 0 && spent_seconds_ >= 60 * minutes) {
      throw Stopped(time_warning);
    }
    if (!next_) next_ = prepare(to_start_.front());
    if (!pool_.has_room_for(next_->share)) return false;
    say(describe(point_of(sweep(), to_start_.front())));
    pool_.start(std::exchange(next_, std::nullopt).value());
    to_start_.pop_front();
    return true;
  }

  [[nodiscard]] double share_of(const plan::Task& point) const {
    // One more than there are GPUs, so that its work on the CPUs is done by the time that a GPU comes free.
    if (plan::is_batch(task_.asked) && !task_.asked.enrolment.most_cpus) return 1.0 / (gpus_of_batch() + 1);
    if (compares_speeds(task_) || classes::runs_one_at_a_time(task_.asked) || sweep().points.size() == 1) {
      return 1;
    }
    const bool shares_gpus = plan::find_replica_axis(task_.asked) != nullptr && gpus_of_batch() > 0;
    const double of_gpus =
        shares_gpus ? point.request.gpus.value_or(0) / static_cast<double>(gpus_of_batch()) : 0;
    return std::max(of_gpus, share_of_machine(point, world_));
  }

  execution::ChildRun prepare(int number) {
    const auto [request, recipe] = point_request(sweep(), number);
    plan::Task point = plan::survey(request, recipe, plan::point_folder(sweep().folder, number), world_);
    const double share = share_of(point);
    if (share <= least_share(point.facts.machine) && !request.cpus && point.request.gpus == 0) {
      point.facts.runs_side_by_side =
          std::min(static_cast<int>(std::lround(1 / share)), plan::count_points(task_.asked));
    }
    // Points that share the terminal say nothing on it.
    const bool is_silent = share <= 0.5;
    if (is_silent) {
      silent_.insert(number);
      execution::provide_all_software(point, world_, session_.run.image_log(), provided_);
    }
    shares_[number] = share;
    return {std::to_string(number), share, [this, point, number, is_silent]() mutable {
              point.request.enrolment.spent_seconds = spent_seconds_;
              return run_as_child(point_id(sweep(), number), point, world_, {},
                                  [&] {
                                    if (is_silent) {
                                      ::dup2(File("/dev/null", O_WRONLY).descriptor(), STDERR_FILENO);
                                    }
                                  })
                  .exit_code;
            }};
  }

  void tell_outcome(const execution::EndedChild& ended) {
    const int number = std::stoi(ended.name);
    const execution::PointRecord& point = point_of(sweep(), number);
    are_all_started_ &= ended.has_begun;
    if (!ended.has_begun) return;
    or_warn([&] {
      const execution::Record record = execution::RunFolder(sweep().folder / point.folder).read();
      spent_seconds_ += shares_[number] * seconds_in_steps(record);
      const bool has_result = record.status == execution::Status::succeeded && !record.headline.empty();
      if (silent_.erase(number) > 0) {
        say(describe(point) + ": " + (has_result ? record.headline : to_text(record.status)));
      }
      if (record.error) complain(*record.error);
    });
  }

  const plan::Task& task_;
  const execution::Session& session_;
  const plan::World& world_;
  std::deque<int> to_start_;
  std::optional<execution::ChildRun> next_;
  execution::ChildPool pool_;
  execution::ImageIds provided_;
  std::set<int> silent_;
  std::map<int, double> shares_;
  double spent_seconds_ = 0;  // of a class's time limit, which is for the whole sweep
  bool are_all_started_ = true;
  std::exception_ptr failure_;  // why no further point is started
};

}  // namespace

std::pair<plan::Request, catalog::Recipe> point_request(const execution::Record& sweep, int point) {
  auto [request, recipe] = frozen_request(sweep);
  request.parent = sweep.folder;
  return {plan::at_point(request, recipe, point), recipe};
}

std::string point_id(const execution::Record& sweep, int point) {
  return fmt::format("{}-{}", sweep.id, point);
}

void run_points(plan::Task& task, execution::Session& session, const plan::World& world) {
  execution::Record& sweep = session.record;
  const bool has_changed = take_inputs(task, session);
  describe_task(task, sweep);
  read_points(sweep);
  requeue_outdated_points(task, sweep, world, has_changed);
  session.save();
  try {
    PointRunner(task, session, world).run();
  } catch (const std::exception&) {
    read_points(sweep);
    throw;
  }
  read_points(sweep);
  summarise_points(sweep);
  if (sweep.error) throw Error(Fault::work, *sweep.error);
}

void read_points(execution::Record& sweep) {
  for (execution::PointRecord& point : sweep.points) {
    const execution::RunFolder run(sweep.folder / point.folder);
    if (!run.holds_run() || (point.outdated_session > 0 && run.last_session() <= point.outdated_session)) {
      continue;
    }
    or_warn([&] {
      const execution::Record record = run.read();
      std::tie(point.status, point.reason, point.metrics, point.seconds, point.progress) =
          std::tie(record.status, record.reason, record.metrics, record.seconds, record.progress);
    });
  }
}

void summarise_points(execution::Record& sweep) {
  std::map<execution::Status, int> counts;
  for (const execution::PointRecord& point : sweep.points) ++counts[point.status];
  Strings parts;
  for (const auto& [status, count] : counts) parts.push_back(fmt::format("{} {}", count, to_text(status)));
  sweep.headline = count_of(std::ssize(sweep.points), "point") + ": " + join(parts, ", ");
  const auto with_caveat = std::ranges::find_if(sweep.points, [](const execution::PointRecord& point) {
    return point.metrics.contains(plan::caveat_metric);
  });
  if (with_caveat != sweep.points.end()) {
    const bool is_of_all = find_named(sweep.request.sweep, "image") == nullptr;
    sweep.headline += (is_of_all ? "; " : "; in " + describe(*with_caveat) + ", ") +
                      text_in(with_caveat->metrics, plan::caveat_metric);
  }
  if (counts.contains(execution::Status::queued) || counts.contains(execution::Status::running)) {
    sweep.status = counts[execution::Status::queued] == std::ssize(sweep.points) ? execution::Status::queued
                                                                                 : execution::Status::running;
    return;
  }

  sweep.status =
      counts.contains(execution::Status::paused) ? execution::Status::paused : execution::Status::succeeded;
  sweep.reason.reset();
  sweep.error.reset();
  // The last that occurs counts.
  for (const execution::Status status :
       {execution::Status::interrupted, execution::Status::failed, execution::Status::cancelled}) {
    const auto point = std::ranges::find(sweep.points, status, &execution::PointRecord::status);
    if (point == sweep.points.end()) continue;
    sweep.status = status;
    sweep.reason = point->reason;
    sweep.error = {
        fmt::format("{} of {} did not succeed; {} is {}",
                    std::ssize(sweep.points) - counts[execution::Status::succeeded] -
                        counts[execution::Status::paused],
                    count_of(std::ssize(sweep.points), "point"), describe(*point), to_text(status)),
        "see why with: molrun status " + shell_quote((sweep.folder / point->folder).string()) +
            "; molrun resume runs those again"};
  }
  if (sweep.reason == "queue_full") {
    sweep.error->hint =
        "no job of the sweep was left in the queue to submit it; molrun resume submits the rest";
  }
  if (sweep.status == execution::Status::cancelled) sweep.error.reset();
  compare_nodes(sweep);
  average_replicas(sweep);
  add_ranking(sweep);
}

}  // namespace molrun::runs
