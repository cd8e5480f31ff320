#include "schedulers/scheduler.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "classes/hand_in.hpp"
#include "execution/provision.hpp"
#include "execution/run_index.hpp"
#include "execution/stopping.hpp"
#include "host/visibility.hpp"
#include "plan/explanation.hpp"
#include "plan/sweep.hpp"
#include "schedulers/detach.hpp"
#include "runs/sessions.hpp"
#include "schedulers/slurm/control.hpp"
#include "schedulers/slurm/observation.hpp"
#include "schedulers/slurm/submission.hpp"
#include "runs/sweeps.hpp"
#include "support/console.hpp"
#include "support/signals.hpp"
#include "runs/publishing.hpp"
#include "schedulers/slurm/endings.hpp"

namespace molrun {
namespace {

int gpus_of(const Request& request) {
  std::int64_t gpus = request.gpus.value_or(0);
  if (const Axis* axis = find_named(request.sweep, "gpus")) {
    for (const std::string& value : axis->values) gpus = std::max(gpus, parse_integer(value).value_or(0));
  }
  return static_cast<int>(gpus) * request.nodes.value_or(1);
}

void require_room_in_class(const Task& task, const World& world) {
  const Enrolment& enrolment = task.request.enrolment;
  if (!enrolment.hand_in.empty()) require_hand_in(enrolment.hand_in);
  int gpus = gpus_of(task.asked);
  if (!enrolment.most_gpus || gpus == 0) return;
  Strings others;
  for (const RunFolder& run : RunIndex(world.environment).all()) {
    or_warn([&] {
      const Record other = observe_briefly(run);
      if (!is_live(other.status) || other.request.enrolment.course != enrolment.course ||
          gpus_of(other.request) == 0) {
        return;
      }
      gpus += gpus_of(other.request);
      others.push_back(other.id);
    });
  }
  if (gpus <= enrolment.most_gpus) return;
  fail(Fault::usage,
       fmt::format("{} allows each student {} at a time, and that would be {}", enrolment.course,
                   count_of(*enrolment.most_gpus, "GPU"), gpus),
       others.empty() ? "ask for fewer"
                      : "wait for your other run, or stop it: molrun cancel " + others.front());
}

void require_feasible(Task& task, const World& world) {
  hold_signals();
  const auto require = [&](const Task& each, const Plan& plan) {
    const auto problems = find_problems(each, plan);
    if (!problems.empty()) throw Error(Fault::machine, problems.front());
  };
  if (task.asked.sweep.empty()) {
    const Plan plan = make_plan(task);
    require(task, plan);
    for (const std::string& warning : unseen_arguments(task, plan)) warn(warning);
  }
  const Task* checked = nullptr;
  plan_points(task, world, [&](int /*point*/, const Task& point, const Plan& plan) {
    if (std::exchange(checked, &point) != &point) require(point, plan);
  });
  if (const auto& allocation = task.execution.allocation;
      allocation && task.request.nodes > allocation->nodes) {
    fail(Fault::machine,
         fmt::format("--nodes {}: this allocation has {}", *task.request.nodes, allocation->nodes),
         "ask for fewer, or leave the allocation so that molrun submits a job");
  }
  // Not every cluster hides the GPUs that it has given to others.
  const auto is_set = [&](const std::string& name) {
    return world.environment.contains(name) || task.request.env.contains(name);
  };
  if (task.execution.allocation && task.execution.allocation->gpus == 0 && task.request.gpus > 0 &&
      std::ranges::none_of(visibility_variables(), is_set)) {
    fail(Fault::machine, "this allocation has no GPU",
         "get one with --gres=gpu:1; where Slurm does not manage the GPUs, name yours in "
         "ROCR_VISIBLE_DEVICES");
  }
  if (!task.request.enrolment.course.empty()) require_room_in_class(task, world);
  if (task.execution.is_remote) require_acceptable(task, world);
  for (const std::string& warning : task.execution.warnings) warn(warning);
  provide_datasets(task, world, false);
}

// `claim` makes the session this process's, or fails.
Outcome begin(Task& task, Session& session, const World& world, bool detach,
              const std::function<void()>& claim) {
  std::optional<Detachment> detachment;
  if (detach && !task.execution.is_remote) {
    warn_of_logout(task.request.runtime);
    if (task.execution.allocation) {
      warn("the run ends with this allocation; outside one, --detach submits a job of its own");
    }
    if (detachment.emplace().is_parent()) return {session.run.read()};
  }
  open_session(session.record, task);
  session.record.jobs.clear();
  session.record.submitted = false;
  claim();
  if (task.execution.is_remote) {
    const Outcome submission = run_session(session, [&] {
      announce(session, world);
      submit(task, session, world);
    });
    return detach || !is_live(submission.record.status) ? submission : follow(session.run);
  }
  return run_session(session, [&] {
    announce(session, world);
    if (detachment) detachment->get_under_way(session.run.detached_log());
    task.asked.sweep.empty() ? run_steps(task, session, world) : run_points(task, session, world);
  }, task.execution.allocation ? explain_ending_of_job : ExplainEnding());
}

[[noreturn]] void reject_elsewhere(const Record& record, const std::string& otherwise) {
  fail(Fault::usage, fmt::format("run {} is marked as running on {}", record.id, record.process.host),
       "log in there" + otherwise);
}

void cancel_process(const Record& record) {
  if (liveness(record.process) == Liveness::on_another_host) reject_elsewhere(record, " to cancel it");
  if (::kill(record.process.pid, SIGTERM) != 0 && errno == EPERM) {
    fail(Fault::usage, "run " + record.id + " belongs to another user", "ask them to cancel it");
  }
  ::kill(record.process.pid, SIGCONT);  // after Ctrl-Z it would never answer
  say("cancelling: steps get time to write a checkpoint");
  while (liveness(record.process) == Liveness::alive) pause_or_stop(Milliseconds(50));
}

}  // namespace

Outcome start_run(const std::string& id, Task task, const World& world, bool detach) {
  const RunFolder run(task.facts.folder);
  run.require_unused();
  require_feasible(task, world);
  Session session = first_session(id, task);
  return begin(task, session, world, detach, [&] {
    if (!run.claim_session(session.number, session.record)) run.require_unused();  // another was quicker
    say("run " + id + " in " + run.path().string());
  });
}

Task task_to_resume(const Record& record, const World& world, const ResumeOptions& options) {
  Request request = record.request;
  request.slurm = options.slurm;
  request.until = options.until;
  JobOptions earlier = record.request.slurm;
  const Pattern for_one_submission("^(--(begin|dependency|hold)|-[bdH])", Pattern::Use::match);
  std::erase_if(earlier.sbatch_args,
                [&](const std::string& option) { return for_one_submission.matches(option); });
  fill_in(request.slurm, earlier);
  return survey(request, reload_recipe(request, record.folder), record.folder, world);
}

Outcome resume_run(const RunFolder& run, const World& world, const ResumeOptions& options) {
  observe(run);
  const int last_session = run.last_session();
  const Record before = run.read();
  const auto reject_busy = [&] {
    fail(Fault::usage, "run " + before.id + " is still running",
         "follow it with molrun logs --follow, or stop it with molrun cancel");
  };
  if (is_live(before.status)) {
    if (before.submitted ? !options.force : liveness(before.process) != Liveness::on_another_host) {
      reject_busy();
    }
    if (!options.force) reject_elsewhere(before, "; or, if you know that it has ended, add --force");
  }

  if (const StepRecord* step = find_named(before.steps, options.until);
      step != nullptr && step != &before.steps.back() && step[1].status == Status::succeeded) {
    fail(Fault::usage, "--until: the run is already past step '" + step->name + "'",
         "name a later step; molrun status shows them");
  }

  Task task = task_to_resume(before, world, options);
  require_feasible(task, world);
  if (task.execution.is_remote) withdraw_jobs(run, before);
  Session session = next_session(run, std::max(last_session, before.jobs.empty() ? 0 : run.last_session()), before);
  return begin(task, session, world, options.detach, [&] {
    if (!run.claim_session(session.number, session.record)) reject_busy();
    say("resuming run " + before.id + " in " + run.path().string());
  });
}

Record observe(const RunFolder& run) {
  Record record = run.read();
  if (record.submitted) record = observe_jobs(run);
  if (record.status == Status::succeeded || record.points.empty() ||
      (record.submitted && is_live(record.status))) {
    return record;
  }
  // A point may also have been resumed by itself.
  Record now = record;
  read_points(now);
  for (std::size_t i = 0; i < now.points.size(); ++i) {
    if (!record.submitted || now.points[i].status == Status::succeeded) record.points[i] = now.points[i];
  }
  if (record.submitted) sum_up(record);
  return record;
}

Record observe_briefly(const RunFolder& run) {
  auto head = decode_head(run.path() / "run.json");
  // For a while, Slurm may still correct why it failed.
  const bool is_settled =
      head && head->format <= run_format && !is_live(head->status) &&
      (head->status == Status::succeeded || seconds_between(head->ended, timestamp()) > 600);
  if (!is_settled) return observe(run);
  head->folder = run.path();
  return std::move(*head);
}

Record Watcher::look() {
  Record record = run_.read();
  if (!record.submitted && record.points.empty()) return record;
  // A job that ends in good order says so in the folder, which costs the controller nothing.
  if (!last_ || age_.seconds() >= next_question_ || !is_live(record.status)) {
    next_question_ = age_.seconds() + std::clamp(age_.seconds() / 4, 2.0, 30.0);
    return last_.emplace(observe(run_));
  }
  return record.points.empty() && record.status == Status::running ? record : *last_;
}

Record cancel_run(const RunFolder& run) {
  Record record = observe(run);
  hold_signals();
  if (!is_live(record.status)) {
    say(fmt::format("run {} has already ended: {}", record.id, to_text(record.status)));
    if (!record.jobs.empty()) withdraw_jobs(run, record);
    if (record.status != Status::interrupted || !record.jobs.empty()) return record;
  } else if (!record.submitted) {
    cancel_process(record);
  }
  if (!run.read().jobs.empty()) return cancel_jobs(run);
  if (run.read().status == Status::interrupted) settle_all(run);
  publish(run);
  return observe(run);
}

}  // namespace molrun
