#include "runs/sessions.hpp"

#include <algorithm>
#include <csignal>

#include "execution/outputs.hpp"
#include "execution/provision.hpp"
#include "execution/run_index.hpp"
#include "execution/staging.hpp"
#include "execution/stopping.hpp"
#include "plan/sweep.hpp"
#include "support/console.hpp"
#include "support/signals.hpp"
#include "runs/publishing.hpp"

namespace molrun {

Session first_session(const std::string& id, const Task& task) {
  Session session{.run = RunFolder(task.facts.folder),
                  .number = 1,
                  .record = {.id = id, .folder = task.facts.folder, .created = timestamp()},
 .publish = publish};
  describe_task(task, session.record);
  return session;
}

Session next_session(const RunFolder& run, int last_session, const Record& record) {
  return {.run = run, .number = last_session + 1, .record = record, .publish = publish};
}

void open_session(Record& record, const Task& task) {
  record.status = Status::running;
  record.reason.reset();
  record.error.reset();
  record.waiting.reset();
  record.started = timestamp();
  record.ended.clear();
  record.molrun = MOLRUN_VERSION;
  record.scheduler = task.execution.is_remote || task.execution.allocation ? "slurm" : "local";
  record.process = own_process();
}

void describe_task(const Task& task, Record& record) {
  record.recipe = {task.recipe.name, task.recipe.summary, task.recipe.text};
  record.params = typed_params(task.request, task.recipe);
  record.runtime = task.request.runtime;
  record.machine = task.facts.machine;
  record.request = task.asked;
  if (const ImageChain& chain = task.execution.image; !chain.empty()) {
    record.image = {.name = chain.front().image.name,
                    .variant = chain.front().image.variant,
                    .reference = chain.front().reference};
  }
  record.steps.clear();
  const Plan plan = make_plan(task);
  if (task.asked.sweep.empty()) {
    record_plan(task, plan, record);
  } else {
    std::tie(record.rate, record.sections) = std::tie(plan.rate, plan.sections);
  }
  for (const Axis& axis : task.asked.sweep) record.params.erase(axis.name);
  for (int point = static_cast<int>(record.points.size()); point < count_points(task.asked); ++point) {
    record.points.push_back({.values = values_at(task.asked, point), .folder = point_folder("", point)});
  }
}

void announce(const Session& session, const World& world) {
  publish(session.run);
  try {
    RunIndex(world.environment).add(session.record.id, session.run);
  } catch (const Error& error) {
    warn(std::string(error.what()) + "; the run will not be found by its id");
  }
}

void settle_all(const RunFolder& run) {
  for (const Attempt& attempt : run.last_attempts()) settle(attempt);
}

bool take_inputs(const Task& task, Session& session) {
  Record& record = session.record;
  const Record before = record;
  settle_all(session.run);
  session.run.remove_drafts();
  count_edits(record.outputs, session.run);
  record.inputs = stage_inputs(task, session.run);
  const auto edits = [](const auto& output) { return output.second.edits; };
  return !std::ranges::equal(record.inputs, before.inputs, {}, &InputRecord::sha256, &InputRecord::sha256) ||
         !std::ranges::equal(record.outputs, before.outputs, {}, edits, edits);
}

void run_steps(Task& task, Session& session, const World& world, Turn turn, bool is_frozen) {
  Record& record = session.record;
  if (is_frozen) {
    settle_all(session.run);
  } else {
    take_inputs(task, session);
  }
  const auto image_id = provide_software(task.execution, task.request, world, session.run.image_log());
  const UnpackedImage unpacked(*task.execution.runtime, launch_of(task), world.catalog,
                               session.run.image_log());
  // Up to here, a resume that fails leaves the earlier results on record.
  const Record before = record;
  describe_task(task, record);
  if (is_frozen) std::tie(record.request, record.params) = std::tie(before.request, before.params);
  record.image.id = image_id;
  execute(task, session, world.catalog, turn);
}

Outcome run_session(Session& session, const std::function<void()>& work, const ExplainEnding& explain_ending) {
  Record& record = session.record;
  int exit_code = 0;
  int signal = 0;
  try {
    work();
    if (record.status == Status::running) record.status = Status::succeeded;
  } catch (const Stopped& stopped) {
    record.status = stopped.signal == SIGHUP ? Status::interrupted : Status::cancelled;
    record.reason = "signal";
    signal = stopped.signal;
    exit_code = 128 + signal;
    if (const Enrolment& rules = record.request.enrolment;
        stopped.signal == time_warning && rules.most_minutes > 0) {
      record.status = Status::failed;
      record.reason = "timeout";
      record.error = {rules.course + " allows a run " + count_of(rules.most_minutes, "minute") + " at a time",
                      "molrun resume carries on with it"};
      exit_code = static_cast<int>(Fault::work);
    }
  } catch (const std::exception&) {
    const Error error = current_error();
    record.status = Status::failed;
    record.reason = error.fault() == Fault::machine ? "machine"
                    : error.fault() == Fault::usage ? "bad_input"
                                                    : "step_failed";
    record.error = error.problem();
    exit_code = static_cast<int>(error.fault());
  }
  if (exit_code != 0 && explain_ending) explain_ending(record, signal);
  if (!is_live(record.status)) record.ended = timestamp();
  record.waiting.reset();
  session.save();
  return {session.run.read(), exit_code};
}

std::pair<Request, Recipe> frozen_request(const Record& record) {
  Request request = record.request;
  request.recipe = recipe_folder(record.folder) / request.recipe.filename();
  Recipe recipe = load_recipe(request.recipe);
  for (const InputRecord& input : record.inputs) {
    if (find_named(recipe.params, input.name) != nullptr &&
        find_named(request.sweep, input.name) == nullptr) {
      request.params[input.name] = record.folder / input.path;
    }
  }
  return {request, recipe};
}

}  // namespace molrun
