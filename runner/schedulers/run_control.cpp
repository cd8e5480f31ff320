#include "schedulers/run_control.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>

#include "classes/enrolment.hpp"
#include "classes/hand_in.hpp"
#include "classes/limits.hpp"
#include "execution/provision.hpp"
#include "execution/run_index.hpp"
#include "execution/step_progress.hpp"
#include "host/snapshot.hpp"
#include "plan/explanation.hpp"
#include "plan/sweep.hpp"
#include "report/terminal.hpp"
#include "runs/sessions.hpp"
#include "runs/sweeps.hpp"
#include "schedulers/local.hpp"
#include "support/console.hpp"
#include "support/places.hpp"
#include "support/signals.hpp"

namespace molrun::schedulers {
namespace {

void require_room_beside_other_runs(const plan::Task& task, const plan::World& world) {
  std::vector<execution::Record> live_runs;
  for (const execution::RunFolder& run : execution::RunIndex(world.environment).all()) {
    or_warn([&] {
      if (execution::Record other = observe_briefly(run);
          execution::is_live(other.status) && other.folder != task.facts.folder) {
        live_runs.push_back(std::move(other));
      }
    });
  }
  classes::require_room_in_class(task.asked, live_runs);
}

// A child run refers to files in its parent's folder, which may have been moved or copied with the child.
void follow_parent(plan::Request& request, const fs::path& folder) {
  if (request.parent.empty() || is_within(folder, request.parent)) return;
  fs::path parent = folder.parent_path();
  if (!execution::RunFolder(parent).holds_run()) parent = parent.parent_path();  // above points/
  if (!execution::RunFolder(parent).holds_run()) return;
  const auto moved = [old = std::exchange(request.parent, parent), &parent](const fs::path& path) {
    return is_within(path, old) ? absolute_path(parent / path.lexically_relative(old)) : path;
  };
  request.recipe = moved(request.recipe);
  for (auto* texts : {&request.params, &request.env, &request.inherited_env}) {
    for (auto& entry : *texts) entry.second = moved(entry.second);
  }
  for (catalog::Mount& bind : request.binds) bind = {moved(bind.source), moved(bind.target), bind.read_only};
}

catalog::Recipe recipe_to_resume(const plan::Request& request, const execution::Record& record,
                                 const catalog::Catalog& catalog) {
  try {
    return plan::reload_recipe(request, record.folder, catalog);
  } catch (const Error&) {
    const auto lost = std::ranges::find_if(record.inputs, [](const execution::InputRecord& input) {
      return input.name == plan::recipe_input && !is_present(input.source);
    });
    if (lost == record.inputs.end()) throw;
    warn(lost->source.string() + " is gone, so the run goes on with its own copies of all its recipes");
    return runs::frozen_request(record).second;
  }
}

void require_feasible(plan::Task& task, const plan::World& world, bool is_resume) {
  if (host::is_snapshot(task.execution.lease_request.root)) {
    fail(Fault::usage, "MOLRUN_SYSROOT is the bundle of another machine, on which nothing can run from here",
         "use molrun plan, or unset MOLRUN_SYSROOT");
  }
  hold_signals();
  std::vector<report::Section> targets;
  Strings reasons;
  const auto note_prediction = [&](const plan::Task& each) {
    if (!each.reason_for_image.empty() && !is_one_of(each.reason_for_image, reasons)) {
      reasons.push_back(each.reason_for_image);
    }
    if (targets.empty() && !plan::all_targets(each.asked).empty()) {
      targets.push_back(plan::targets_section(each.asked));
    }
  };
  note_prediction(task);
  const runs::RunCheck check =
      check_start(task, world, is_resume, [&](const plan::PlannedRun& run) { note_prediction(run.task); });
  if (!check.problems.empty()) throw Error(check.problems.front());
  if (const fs::path& hand_in = task.request.enrolment.hand_in; !hand_in.empty()) {
    classes::require_hand_in(hand_in);
  }
  scheduler_named(runs::scheduler_of(task)).require_acceptable(task, world);
  if (!is_resume && !targets.empty()) say(std::string(trim(report::render_text({.sections = targets}))));
  for (const std::string& reason : reasons) say(reason);
  for (const std::string& warning : check.warnings) warn(warning);
  execution::provide_datasets(task, world, {});
}

// Of two runs that a student starts at the same moment, the second has to see the first.
void claim_within_limits(const plan::Task& task, const execution::Session& session, const plan::World& world,
                         const std::function<void()>& claim) {
  const fs::path cache = user_places(world.environment).cache;
  make_folders(cache);
  const File lock(cache / "class.lock", O_RDWR | O_CREAT);
  ::flock(lock.descriptor(), LOCK_EX);  // a file system without locks leaves only the earlier check
  require_room_beside_other_runs(task, world);
  claim();
  or_warn([&] { execution::RunIndex(world.environment).add(session.record.id, session.run); });
}

// `claim` makes the session this process's, or fails.
runs::Outcome begin(plan::Task& task, execution::Session& session, const plan::World& world, bool detach,
                    const std::function<void()>& claim) {
  return scheduler_named(runs::scheduler_of(task)).start(task, session, world, detach, [&] {
    runs::open_session(session.record, task);
    session.record.jobs.clear();
    session.record.image_jobs.clear();
    session.record.submitted = session.record.is_fed = false;
    classes::limits_runs_together(task.request) ? claim_within_limits(task, session, world, claim) : claim();
  });
}

}  // namespace

runs::RunCheck check_start(const plan::Task& task, const plan::World& world, bool is_resume,
                           const std::function<void(const plan::PlannedRun&)>& visit) {
  runs::RunCheck check = runs::check_runs(task, world, visit);
  try {
    if (!is_resume) execution::RunFolder(task.facts.folder).require_unused();
  } catch (const Error& error) {
    check.problems.insert(check.problems.begin(), error);
  }
  try {
    if (classes::limits_runs_together(task.request)) require_room_beside_other_runs(task, world);
  } catch (const Error& error) {
    check.problems.push_back(error);
  }
  return check;
}

runs::Outcome start_run(const std::string& id, plan::Task task, const plan::World& world, bool detach) {
  const execution::RunFolder run(task.facts.folder);
  require_feasible(task, world, false);
  execution::Session session = runs::first_session(id, task);
  return begin(task, session, world, detach, [&] {
    if (!run.claim_session(session.number, session.record)) run.require_unused();  // another was quicker
    say("run " + id + " in " + run.path().string());
  });
}

plan::Task task_to_resume(const execution::Record& record, const plan::World& world,
                          const ResumeOptions& options) {
  // A file that has changed since would start a run afresh, so an extension takes the run's own copies.
  plan::Request request = options.extended_length ? runs::frozen_request(record).first : record.request;
  if (options.extended_length) request.extended_length = options.extended_length;
  follow_parent(request, record.folder);
  request.slurm = options.slurm;
  request.until = options.until;
  catalog::JobOptions earlier = record.request.slurm;
  const Pattern for_one_submission("^(--(begin|dependency|hold)|-[bdH])", Pattern::Use::match);
  std::erase_if(earlier.sbatch_args,
                [&](const std::string& option) { return for_one_submission.matches(option); });
  catalog::fill_in(request.slurm, earlier);
  classes::renew_limits(classes::joined_course(world.environment), request, options.slurm);
  return plan::survey(request, recipe_to_resume(request, record, world.catalog), record.folder, world);
}

runs::Outcome resume_run(const execution::RunFolder& run, const plan::World& world,
                         const ResumeOptions& options) {
  observe(run);
  const int last_session = run.last_session();
  const execution::Record before = run.read();
  const auto reject_busy = [&] {
    fail(Fault::usage, "run " + before.id + " is still running",
         "follow it with molrun logs --follow, or stop it with molrun cancel");
  };
  if (execution::is_live(before.status)) {
    if (before.submitted ? !options.force
                         : host::liveness(before.process) != host::Liveness::on_another_host) {
      reject_busy();
    }
    if (!options.force) reject_elsewhere(before, "; or, if you know that it has ended, add --force");
  }

  if (const execution::StepRecord* step = find_named(before.steps, options.until);
      step != nullptr && step != &before.steps.back() && step[1].status == execution::Status::succeeded) {
    fail(Fault::usage, "--until: the run is already past step '" + step->name + "'",
         "name a later step; molrun status shows them");
  }

  plan::Task task = task_to_resume(before, world, options);
  require_feasible(task, world, true);
  if (task.execution.is_remote) scheduler_named(runs::scheduler_of(task)).withdraw(run, before);
  execution::Session session =
      runs::next_session(run, std::max(last_session, before.jobs.empty() ? 0 : run.last_session()), before);
  return begin(task, session, world, options.detach, [&] {
    if (!run.claim_session(session.number, session.record)) reject_busy();
    say("resuming run " + before.id + " in " + run.path().string());
  });
}

execution::Record observe(const execution::RunFolder& run) {
  execution::Record record = run.read();
  if (record.submitted) record = scheduler_named(record.scheduler).observe(run);
  if (record.status == execution::Status::succeeded || record.points.empty()) return record;
  // A point may also have been resumed by itself.
  execution::Record now = record;
  runs::read_points(now);
  record.progress = execution::progress_of(now);
  if (record.submitted && execution::is_live(record.status)) return record;
  for (std::size_t i = 0; i < now.points.size(); ++i) {
    if (!record.submitted || now.points[i].status == execution::Status::succeeded) {
      record.points[i] = now.points[i];
    }
  }
  const bool never_began =
      std::ranges::count(record.points, execution::Status::skipped, &execution::PointRecord::status) > 0;
  if (record.submitted && !never_began) runs::summarise_points(record);
  return record;
}

execution::Record observe_briefly(const execution::RunFolder& run) {
  auto head = execution::decode_head(run.path() / "run.json");
  // For a while, Slurm may still correct why it failed.
  const bool is_settled =
      head && head->format <= execution::run_format && !execution::is_live(head->status) &&
      (head->status == execution::Status::succeeded || seconds_between(head->ended, timestamp()) > 600);
  if (!is_settled) return observe(run);
  head->folder = run.path();
  return std::move(*head);
}

execution::Record Watcher::look() {
  execution::Record record = run_.read();
  if (!record.submitted && record.points.empty()) return record;
  // A job that ends in good order says so in the folder, which costs the controller nothing.
  if (!last_ || age_.seconds() >= next_question_ || !execution::is_live(record.status)) {
    next_question_ = age_.seconds() + std::clamp(age_.seconds() / 4, 2.0, 30.0);
    return last_.emplace(observe(run_));
  }
  return record.points.empty() && record.status == execution::Status::running ? record : *last_;
}

execution::Record cancel_run(const execution::RunFolder& run) {
  const execution::Record record = observe(run);
  hold_signals();
  if (!execution::is_live(record.status)) {
    say(fmt::format("run {} has already ended: {}", record.id, to_text(record.status)));
  }
  const execution::Record cancelled = scheduler_named(record.scheduler).cancel(run, record);
  return cancelled.points.empty() ? cancelled : observe(run);
}

execution::Record cancel_run(const std::string& name, const Environment& environment) {
  const execution::RunIndex index(environment);
  hold_signals();
  for (const fs::path& folder :
       name.empty() || index.try_find(name) ? std::vector<fs::path>{} : index.former_folders(name)) {
    bool has_stopped = false;
    for (const Scheduler* scheduler : all_schedulers()) {
      if (scheduler->is_installed(environment) && scheduler->cancel_deleted(folder)) has_stopped = true;
    }
    if (!has_stopped) continue;
    return {.id = name,
            .status = execution::Status::cancelled,
            .reason = "signal",
            .headline = "its folder had been deleted",
            .folder = folder,
            .recipe = {.name = name}};
  }
  return cancel_run(index.find(name));
}

}  // namespace molrun::schedulers
