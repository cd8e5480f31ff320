#include "schedulers/local.hpp"

#include <fmt/core.h>

#include <csignal>

#include "execution/executor.hpp"
#include "execution/outputs.hpp"
#include "execution/run_index.hpp"
#include "execution/staging.hpp"
#include "execution/stopping.hpp"
#include "schedulers/detach.hpp"
#include "store/images.hpp"
#include "support/console.hpp"
#include "support/signals.hpp"

namespace molrun {
namespace {

void require_feasible(const Task& task) {
  const auto problems = find_problems(task, make_plan(task));
  if (!problems.empty()) throw Error(Fault::machine, problems.front());
  for (const std::string& warning : task.equipment.warnings) warn(warning);
}

void open_session(Record& record) {
  record.status = Status::running;
  record.reason.reset();
  record.error.reset();
  record.waiting.reset();
  record.started = timestamp();
  record.ended.clear();
  record.molrun = MOLRUN_VERSION;
  record.scheduler = "local";
  record.process = own_process();
}

// Makes it the record of this task, with no step done.
void describe_task(const Task& task, Record& record) {
  record.recipe = {task.recipe.name, task.recipe.summary, task.recipe.text};
  record.params = typed_params(task.request, task.recipe);
  record.runtime = task.request.runtime;
  record.machine = task.facts.machine;
  record.request = task.asked;
  if (const ImageChain& chain = task.equipment.image; !chain.empty()) {
    record.image = {.name = chain.front().image.name,
                    .variant = chain.front().image.variant,
                    .reference = chain.front().reference};
  }
  record.steps.clear();
  record_plan(task, make_plan(task), record);
}

void settle_all(const RunFolder& run) {
  for (const Attempt& attempt : run.last_attempts()) settle(attempt);
}

void announce(const Session& session, const World& world) {
  session.run.publish();
  try {
    RunIndex(world.environment).add(session.record.id, session.run);
  } catch (const Error& error) {
    warn(std::string(error.what()) + "; the run will not be found by its id");
  }
}

void work(Task& task, Session& session, const World& world) {
  Record& record = session.record;
  settle_all(session.run);
  session.run.sweep_drafts();
  count_edits(record.outputs, session.run);
  const auto inputs = stage_inputs(task, session.run);
  std::optional<std::string> image_id;
  if (ImageStore* store = task.equipment.runtime->images()) {
    image_id = provide_image(task.equipment.image, *store, world.catalog, world.environment,
                             session.run.image_log());
  }
  // Up to here, a resume that fails leaves the earlier results on record.
  describe_task(task, record);
  record.inputs = inputs;
  record.image.id = image_id;
  execute(task, session, world.catalog);
}

Outcome see_through(Task& task, Session& session, const World& world, std::optional<Detachment>& detachment) {
  Record& record = session.record;
  int exit_code = 0;
  try {
    announce(session, world);
    if (detachment) detachment->get_under_way(session.run.detached_log());
    work(task, session, world);
    record.status = Status::succeeded;
  } catch (const Stopped& stopped) {
    record.status = stopped.signal == SIGHUP ? Status::interrupted : Status::cancelled;
    record.reason = "signal";
    exit_code = 128 + stopped.signal;
  } catch (const std::exception&) {
    const Error error = current_error();
    record.status = Status::failed;
    record.reason = error.fault() == Fault::machine ? "machine"
                    : error.fault() == Fault::usage ? "bad_input"
                                                    : "step_failed";
    record.error = error.problem();
    exit_code = static_cast<int>(error.fault());
  }
  record.ended = timestamp();
  record.waiting.reset();
  session.save();
  return {session.run.read(), exit_code};
}

// `claim` makes the session this process's, or fails.
Outcome begin(Task& task, Session& session, const World& world, bool detach,
              const std::function<void()>& claim) {
  std::optional<Detachment> detachment;
  if (detach) {
    warn_of_logout(task.request.runtime);
    if (detachment.emplace().is_parent()) return {session.run.read()};
  }
  open_session(session.record);
  hold_signals();
  claim();
  return see_through(task, session, world, detachment);
}

[[noreturn]] void reject_elsewhere(const Record& record, const std::string& otherwise) {
  fail(Fault::usage, fmt::format("run {} is marked as running on {}", record.id, record.process.host),
       "log in there" + otherwise);
}

}  // namespace

Outcome start_run(const std::string& id, Task task, const World& world, bool detach) {
  const RunFolder run(task.facts.folder);
  run.require_unused();
  require_feasible(task);
  Session session{
      .run = run, .number = 1, .record = {.id = id, .folder = run.path(), .created = timestamp()}};
  describe_task(task, session.record);
  return begin(task, session, world, detach, [&] {
    if (!run.claim_session(session.number, session.record)) run.require_unused();  // another was quicker
    say("run " + id + " in " + run.path().string());
  });
}

Outcome resume_run(const RunFolder& run, const World& world, bool force, bool detach) {
  const int last_session = run.last_session();
  const Record before = run.read();
  const auto reject_busy = [&] {
    fail(Fault::usage, "run " + before.id + " is still running",
         "follow it with molrun logs --follow, or stop it with molrun cancel");
  };
  if (is_live(before.status)) {
    if (liveness(before.process) != Liveness::on_another_host) reject_busy();
    if (!force) reject_elsewhere(before, "; or, if you know that it has ended, add --force");
  }

  Task task = survey(before.request, reload_recipe(before.request, run.path()), run.path(), world);
  require_feasible(task);
  Session session{.run = run, .number = last_session + 1, .record = before};
  return begin(task, session, world, detach, [&] {
    if (!run.claim_session(session.number, session.record)) reject_busy();
    say("resuming run " + before.id + " in " + run.path().string());
  });
}

Record cancel_run(const RunFolder& run) {
  Record record = run.read();
  hold_signals();
  if (!is_live(record.status)) {
    say(fmt::format("run {} has already ended: {}", record.id, to_text(record.status)));
    if (record.status != Status::interrupted) return record;
  } else {
    if (liveness(record.process) == Liveness::on_another_host) reject_elsewhere(record, " to cancel it");
    if (::kill(record.process.pid, SIGTERM) != 0 && errno == EPERM) {
      fail(Fault::usage, "run " + record.id + " belongs to another user", "ask them to cancel it");
    }
    ::kill(record.process.pid, SIGCONT);  // after Ctrl-Z it would never answer
    say("cancelling: steps get time to write a checkpoint");
    while (liveness(record.process) == Liveness::alive) pause_or_stop(Milliseconds(50));
  }
  if (run.read().status == Status::interrupted) settle_all(run);
  run.publish();
  return run.read();
}

}  // namespace molrun
