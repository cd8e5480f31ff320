#include "schedulers/local.hpp"

#include <fmt/core.h>

#include <csignal>

#include "execution/executor.hpp"
#include "execution/run_index.hpp"
#include "execution/staging.hpp"
#include "execution/stopping.hpp"
#include "store/images.hpp"
#include "support/console.hpp"
#include "support/signals.hpp"

namespace molrun {
namespace {

// Fails if the task cannot be carried out here.
Record first_record(const std::string& id, const Task& task) {
  const Plan plan = make_plan(task);
  const std::string now = timestamp();
  Record record{.id = id,
                .status = Status::running,
                .folder = task.facts.folder,
                .created = now,
                .started = now,
                .molrun = MOLRUN_VERSION,
                .recipe = {task.recipe.name, task.recipe.summary, task.recipe.text},
                .params = typed_params(task.request, task.recipe),
                .runtime = task.request.runtime,
                .scheduler = "local",
                .machine = task.facts.machine,
                .request = task.request,
                .process = own_process()};
  if (const ImageChain& chain = task.software.image; !chain.empty()) {
    record.image = {.name = chain.front().image.name, .reference = chain.front().reference};
  }
  record_plan(task, plan, record);
  if (const auto problems = find_problems(task, plan); !problems.empty())
    throw Error(Fault::machine, problems.front());
  return record;
}

void settle_all(const RunFolder& run) {
  for (const Attempt& attempt : run.last_attempts()) settle(attempt);
}

void work(Task& task, Session& session, const World& world) {
  Record& record = session.record;
  try {
    RunIndex(world.environment).add(record.id, session.run);
  } catch (const Error& error) {
    warn(std::string(error.what()) + "; the run will not be found by its id");
  }
  settle_all(session.run);
  record.inputs = stage_inputs(task.facts.inputs, session.run);
  if (ImageStore* store = task.software.runtime->images()) {
    record.image.id = provide_image(task.software.image, *store, world.environment, session.run.image_log());
  }
  execute(task, session);
}

Outcome see_through(Task& task, Session& session, const World& world) {
  Record& record = session.record;
  int exit_code = 0;
  const auto record_failure = [&](Fault fault, const Problem& problem) {
    record.status = Status::failed;
    record.reason = fault == Fault::machine ? "machine" : "step_failed";
    record.error = problem;
    exit_code = static_cast<int>(fault);
  };
  try {
    work(task, session, world);
    record.status = Status::succeeded;
  } catch (const Stopped& stopped) {
    record.status = stopped.signal == SIGHUP ? Status::interrupted : Status::cancelled;
    record.reason = "signal";
    exit_code = 128 + stopped.signal;
  } catch (const Error& error) {
    record_failure(error.fault(), error.problem());
  } catch (const fs::filesystem_error& error) {
    record_failure(Fault::machine, {.message = error.what(), .hint = "check the path and its permissions"});
  }
  record.ended = timestamp();
  session.save();
  return {session.run.read(), exit_code};
}

[[noreturn]] void reject_elsewhere(const Record& record, const std::string& otherwise) {
  fail(Fault::usage, fmt::format("run {} is marked as running on {}", record.id, record.process.host),
       "log in there" + otherwise);
}

}  // namespace

Outcome start_run(const std::string& id, Task task, const World& world) {
  const RunFolder run(task.facts.folder);
  run.require_unused();
  Session session{.run = run, .number = 1, .record = first_record(id, task)};
  hold_signals();
  if (!run.claim_session(session.number, session.record)) run.require_unused();  // another was quicker
  say("run " + id + " in " + run.path().string());
  return see_through(task, session, world);
}

Outcome resume_run(const RunFolder& run, const World& world, bool force) {
  const int last_session = run.last_session();
  const Record before = run.read();
  const auto reject_busy = [&] {
    fail(Fault::usage, "run " + before.id + " is still running",
         "follow it with molrun logs --follow, or stop it with molrun cancel");
  };
  if (before.status == Status::running) {
    if (liveness(before.process) != Liveness::on_another_host) reject_busy();
    if (!force) reject_elsewhere(before, "; or, if you know that it has ended, add --force");
  }

  Task task = survey(before.request, reload_recipe(before.request, run.path()), run.path(), world);
  Session session{.run = run, .number = last_session + 1, .record = first_record(before.id, task)};
  session.record.created = before.created;
  hold_signals();
  if (!run.claim_session(session.number, session.record)) reject_busy();
  say("resuming run " + before.id + " in " + run.path().string());
  return see_through(task, session, world);
}

Record cancel_run(const RunFolder& run) {
  Record record = run.read();
  hold_signals();
  if (record.status != Status::running) {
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
