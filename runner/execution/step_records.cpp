#include "execution/step_records.hpp"

#include "support/console.hpp"
#include "support/hash.hpp"
#include "support/time.hpp"

namespace molrun::execution {
namespace {

void catch_up(Outputs& outputs, const Outputs& changed) {
  for (const auto& [path, output] : changed) {
    if (output.modified > outputs[path].modified) outputs[path] = output;
  }
}

void describe_attempt(const Attempt& attempt, const AttemptStart& start, Record& record, StepRecord& step) {
  const bool run_is_live = is_live(record.status);
  const Status saved = step.status;
  step.host = start.machine.host;
  step.argv = start.argv;
  step.env = start.env;
  step.log = start.log;
  step.started = start.started;
  step.gpus = start.gpus;
  step.cpus = start.cpus;
  step.status = run_is_live ? Status::running : Status::interrupted;
  if (run_is_live) step.seconds = duration_between(step.started, timestamp());
  if (const auto exit = attempt.exit()) {
    step.exit_code = exit->exit_code;
    step.ended = exit->ended;
    if (!exit->gpus.empty()) step.gpus = exit->gpus;
    step.seconds = seconds_of(start, *exit);
    step.status = exit->stopped.value_or(step.status);
  }
  if (const auto result = attempt.result()) {
    step.status = result->status;
    step.metrics = result->metrics;
    step.tables = result->tables;
    if (saved != result->status) catch_up(record.outputs, result->outputs);
  }
  if (step.status == Status::running) step.progress = attempt.progress();
}

void describe_child_run(const Record& child, bool run_is_live, StepRecord& step) {
  step.status = is_live(child.status) && !run_is_live ? Status::interrupted : child.status;
  step.host = child.machine.host;
  step.started = child.started;
  step.ended = child.ended;
  step.seconds = child.seconds;
  step.metrics = child.metrics;
  step.progress = child.progress;
}

void read_child_step(const Record& record, bool may_lag, StepRecord& step) {
  const RunFolder child(record.folder / step.folder);
  const int session = child.last_session();
  if (session == 0 || session < step.attempt) {
    if (step.attempt > 0) step.status = is_live(record.status) ? Status::queued : Status::interrupted;
    return;
  }
  or_warn([&] {
    const Record own = child.read();
    if (step.attempt == 0 && may_lag && !record.submitted && own.started >= record.started) {
      step.attempt = session;
    }
    if (step.attempt > 0) describe_child_run(own, is_live(record.status), step);
  });
}

}  // namespace

void read_steps(const RunFolder& run, int session, bool may_lag, Record& record) {
  std::string latest;
  for (StepRecord& step : record.steps) {
    if (step.attempt == 0 && !is_live(record.status)) step.status = Status::skipped;
    if (session == 0) continue;
    if (!step.folder.empty()) {
      read_child_step(record, may_lag, step);
      continue;
    }
    if (const auto last = step.attempt == 0 && may_lag ? run.last_attempt(step.name) : std::nullopt;
        last && last->start().session == session) {
      step.attempt = last->number();
    }
    if (step.attempt == 0) continue;
    const Attempt attempt = run.attempt(step.name, step.attempt);
    const AttemptStart start = attempt.start();
    describe_attempt(attempt, start, record, step);
    if (start.started > latest) {
      latest = start.started;
      record.machine = start.machine;
    }
  }
}

void for_each_record(const Record& record, const std::function<void(const Record&, const fs::path&)>& visit,
                     const fs::path& prefix) {
  visit(record, prefix);
  for (const StepRecord& step : record.steps) {
    const RunFolder child(record.folder / step.folder);
    if (step.folder.empty() || !child.holds_run()) continue;
    std::optional<Record> own;
    or_warn([&] { own = child.read(); });
    if (own) for_each_record(*own, visit, prefix / step.folder);
  }
}

std::string revision_of(const Record& record) {
  Strings parts;
  for_each_record(record, [&](const Record& each, const fs::path& /*folder*/) {
    parts.push_back(each.created);
    for (const StepRecord& step : each.steps) {
      if (step.folder.empty()) append(parts, {step.name, std::to_string(step.attempt)});
    }
    for (const auto& [path, output] : each.outputs) append(parts, {path, std::to_string(output.edits)});
    for (const PointRecord& point : each.points) {
      parts.push_back(revision_of(RunFolder(each.folder / point.folder).read()));
    }
  });
  return digest_of(parts);
}

}  // namespace molrun::execution
