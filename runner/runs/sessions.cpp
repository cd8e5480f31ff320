#include "runs/sessions.hpp"

#include <algorithm>
#include <csignal>

#include "classes/limits.hpp"
#include "execution/outputs.hpp"
#include "execution/provision.hpp"
#include "execution/run_index.hpp"
#include "execution/staging.hpp"
#include "execution/step_records.hpp"
#include "execution/stopping.hpp"
#include "plan/sweep.hpp"
#include "runs/publishing.hpp"
#include "support/console.hpp"
#include "support/signals.hpp"

namespace molrun::runs {

execution::Session first_session(const std::string& id, const plan::Task& task) {
  execution::Session session{.run = execution::RunFolder(task.facts.folder),
                             .number = 1,
                             .record = {.id = id, .folder = task.facts.folder, .created = timestamp()},
                             .publish = publish};
  describe_task(task, session.record);
  return session;
}

execution::Session next_session(const execution::RunFolder& run, int last_session,
                                const execution::Record& record) {
  return {.run = run, .number = last_session + 1, .record = record, .publish = publish};
}

std::string scheduler_of(const plan::Task& task) {
  return task.execution.allocation ? task.execution.allocation->scheduler : task.request.scheduler;
}

void open_session(execution::Record& record, const plan::Task& task) {
  record.status = execution::Status::running;
  record.reason.reset();
  record.error.reset();
  record.waiting.reset();
  record.started = timestamp();
  record.ended.clear();
  record.molrun = MOLRUN_VERSION;
  record.scheduler = scheduler_of(task);
  record.process = host::own_process();
}

void describe_task(const plan::Task& task, execution::Record& record) {
  record.recipe = {task.recipe.name, task.recipe.summary, task.recipe.text};
  record.params = plan::params_to_show(task.request, task.recipe);
  record.runtime = task.request.runtime;
  record.machine = task.facts.machine;
  record.request = task.asked;
  if (const store::ImageChain& chain = task.execution.image; !chain.empty()) {
    record.image = {.name = chain.front().image.name,
                    .variant = chain.front().image.variant,
                    .reference = chain.front().reference};
  }
  record.steps.clear();
  const plan::Plan plan = plan::make_plan(task);
  if (task.asked.sweep.empty()) {
    execution::record_plan(task, plan, record);
  } else {
    std::tie(record.rate, record.speed_checks, record.sections) =
        std::tie(plan.rate, plan.speed_checks, plan.sections);
  }
  for (const plan::Axis& axis : task.asked.sweep) record.params.erase(axis.name);
  for (int point = static_cast<int>(record.points.size()); point < plan::count_points(task.asked); ++point) {
    record.points.push_back(
        {.values = plan::values_at(task.asked, point), .folder = plan::point_folder("", point)});
  }
}

void announce(const execution::Session& session, const plan::World& world) {
  publish(session.run);
  try {
    execution::RunIndex(world.environment).add(session.record.id, session.run);
  } catch (const Error& error) {
    warn(std::string(error.what()) + "; the run will not be found by its id");
  }
}

void settle_all(const execution::RunFolder& run) {
  for (const execution::Attempt& attempt : run.last_attempts()) execution::settle(attempt);
}

void settle_with_children(const execution::RunFolder& run) {
  execution::for_each_record(run.read(), [](const execution::Record& record, const fs::path& /*folder*/) {
    if (execution::is_live(record.status)) return;  // it has been resumed by itself
    settle_all(execution::RunFolder(record.folder));
    for (const execution::PointRecord& point : record.points) {
      if (const execution::RunFolder own(record.folder / point.folder); own.holds_run()) {
        settle_with_children(own);
      }
    }
  });
}

bool take_inputs(const plan::Task& task, execution::Session& session) {
  execution::Record& record = session.record;
  const execution::Record before = record;
  settle_all(session.run);
  session.run.remove_drafts();
  execution::count_edits(record.outputs, session.run);
  record.inputs = execution::stage_inputs(task, session.run);
  const auto edits = [](const auto& output) { return output.second.edits; };
  return !std::ranges::equal(record.inputs, before.inputs, {}, &execution::InputRecord::sha256,
                             &execution::InputRecord::sha256) ||
         !std::ranges::equal(record.outputs, before.outputs, {}, edits, edits);
}

Outcome run_session(execution::Session& session, const std::function<void()>& work,
                    const ExplainEnding& explain_ending) {
  execution::Record& record = session.record;
  int exit_code = 0;
  int signal = 0;
  log_to_file(session.run.details_log());
  try {
    work();
    if (record.status == execution::Status::running) record.status = execution::Status::succeeded;
  } catch (const Stopped& stopped) {
    record.status = stopped.signal == SIGHUP ? execution::Status::interrupted : execution::Status::cancelled;
    record.reason = "signal";
    signal = stopped.signal;
    exit_code = 128 + signal;
    if (signal == time_warning && record.request.enrolment.most_minutes > 0) {
      record.status = execution::Status::failed;
      record.reason = "timeout";
      record.error = classes::time_limit_problem(record.request);
      exit_code = static_cast<int>(Fault::work);
    }
  } catch (const std::exception&) {
    const Error error = current_error();
    record.status = execution::Status::failed;
    record.reason = error.fault() == Fault::machine ? "machine"
                    : error.fault() == Fault::usage ? "bad_input"
                                                    : "step_failed";
    record.error = error.problem();
    exit_code = static_cast<int>(error.fault());
  }
  if (exit_code != 0 && explain_ending) explain_ending(record, signal);
  if (!execution::is_live(record.status)) record.ended = timestamp();
  record.waiting.reset();
  session.save();
  return {session.run.read(), exit_code};
}

namespace {

// A default that is no file of the recipe's own lies beside the original of the recipe, not beside the copy.
void restore_defaults(catalog::Recipe& recipe, const execution::Record& record) {
  for (catalog::Recipe& child : recipe.children) {
    const auto copy = std::ranges::find(record.inputs, child.source.lexically_relative(record.folder),
                                        &execution::InputRecord::path);
    for (catalog::Param& param : child.params) {
      if (copy == record.inputs.end() || !catalog::is_path(param) || !param.default_text) continue;
      const fs::path original = copy->source.parent_path() / *param.default_text;
      if (!is_present(child.source.parent_path() / *param.default_text) && is_present(original)) {
        param.default_text = original;
      }
    }
    restore_defaults(child, record);
  }
}

// A workload may take files from a parameter that is text: a list of them, or the folder that holds them.
std::string with_copy(const std::string& text, const fs::path& source, const fs::path& copy) {
  if (text == source.parent_path()) return copy.parent_path();
  Strings items = split(text, ',');
  for (std::string& item : items) {
    if (item == source || item.ends_with(":" + source.string())) {
      item = replace_all(item, source.string(), copy.string());
    }
  }
  return join(items, ",");
}

}  // namespace

std::pair<plan::Request, catalog::Recipe> frozen_request(const execution::Record& record) {
  plan::Request request = record.request;
  request.recipe = plan::recipe_folder(record.folder) / request.recipe.filename();
  catalog::Recipe recipe = catalog::load_recipe(request.recipe);
  restore_defaults(recipe, record);
  for (const execution::InputRecord& input : record.inputs) {
    const catalog::Param* param = find_named(recipe.params, input.name);
    if (param == nullptr || find_named(request.sweep, input.name) != nullptr) continue;
    const fs::path copy = record.folder / input.path;
    std::string& text = request.params[input.name];
    text = catalog::is_path(*param) ? copy.string() : with_copy(text, input.source, copy);
  }
  return {request, recipe};
}

}  // namespace molrun::runs
