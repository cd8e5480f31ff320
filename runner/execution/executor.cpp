#include "execution/executor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <list>

#include "execution/freshness.hpp"
#include "execution/step_progress.hpp"
#include "execution/stopping.hpp"
#include "execution/supervisor.hpp"
#include "execution/verdict.hpp"
#include "support/signals.hpp"

namespace molrun {
namespace {

constexpr Milliseconds tick(250);

struct RunningStep {
  Step step;
  Attempt attempt;
  Process supervisor;
  StepProgress progress;
};

class Executor {
 public:
  Executor(Task& task, Session& session) : task_(task), session_(session), run_(session.run) { replan(); }

  // Whatever goes wrong, the steps that are running are seen to their end before it is reported.
  void run() {
    ProgressLine line;
    do {
      try {
        collect_ended();
        while (!setback_ && advance()) throw_if_stopped();
        if (running_.empty()) break;
        line.show(describe_progress());
        pause_or_stop(tick);
      } catch (const Stopped&) {
        setback_ = std::current_exception();
        stop_all();
      } catch (const std::exception&) {
        if (!setback_) setback_ = std::current_exception();
      }
    } while (!running_.empty());
    if (setback_) std::rethrow_exception(setback_);
    require_all_done();
  }

 private:
  void replan() {
    plan_ = make_plan(task_);
    record_plan(task_, plan_, session_.record);
  }

  StepRecord& record_of(const Step& step) { return *find_named(session_.record.steps, step.name); }

  [[nodiscard]] bool is_done(const std::string& step) const { return task_.facts.results.contains(step); }

  [[nodiscard]] bool has_room_for(const Step& step) const {
    int busy = 0;
    for (const RunningStep& other : running_) busy += other.step.cpus;
    return running_.empty() || busy + step.cpus <= plan_.cpus;
  }

  // Starts or skips one step, if any is ready. Skipping changes the plan.
  bool advance() {
    const auto is_ready = [&](const Step& step) {
      return record_of(step).attempt == 0 && !is_deferred(step) && has_room_for(step) &&
             std::ranges::all_of(step.needs, [&](const std::string& need) { return is_done(need); });
    };
    const auto ready = std::ranges::find_if(plan_.steps, is_ready);
    if (ready == plan_.steps.end()) return false;
    const Step step = *ready;
    const auto earlier = run_.last_attempt(step.name);
    if (!earlier || !reuse(step, *earlier)) start(step, earlier);
    return true;
  }

  bool reuse(const Step& step, const Attempt& attempt) {
    if (attempt.start().fingerprint != fingerprint(step, task_, session_.record)) return false;
    // If molrun died just as the step ended, the verdict is still to be given.
    const auto recorded = attempt.result();
    const AttemptResult result = recorded ? *recorded : give_verdict(step, attempt);
    const bool stands =
        result.status == Status::succeeded && result.upstream == upstream_digest(step, plan_, run_.path()) &&
        std::ranges::all_of(step.outputs,
                            [&](const fs::path& file) { return is_present(run_.path() / file); });
    if (!stands) return false;
    say(label(step) + ": done before, skipped");
    record_of(step).attempt = attempt.number();
    accept(step, result);
    return true;
  }

  // What an unfinished attempt wrote stays where it is, for the program to carry on from.
  void clear_the_way(const Step& step, const std::optional<Attempt>& earlier,
                     const std::string& print) const {
    if (earlier) {
      const auto result = earlier->result();
      const bool outdated =
          earlier->start().fingerprint != print || (result && result->status == Status::succeeded);
      for (const fs::path& output : outdated ? step.outputs : std::vector<fs::path>{}) run_.set_aside(output);
      run_.set_aside(log_of(step.name));
    }
    for (const fs::path& output : step.outputs) make_folders((run_.path() / output).parent_path());
  }

  void start(const Step& step, const std::optional<Attempt>& earlier) {
    const Launch launch = launch_of(task_, step);
    const Runtime& runtime = *task_.software.runtime;
    const Command command = runtime.wrap(launch);
    const AttemptStart order{.started = timestamp(),
                             .fingerprint = fingerprint(step, task_, session_.record),
                             .argv = command.argv,
                             .env = command.env,
                             .directory = run_.path(),
                             .log = log_of(step.name),
                             .mark = launch.name,
                             .discard = runtime.discard(launch.name),
                             .grace_seconds = step.grace_seconds};
    clear_the_way(step, earlier, order.fingerprint);
    const Attempt attempt = run_.attempt(step.name, earlier ? earlier->number() + 1 : 1);
    if (!attempt.claim(order)) {
      fail(Fault::machine, "another molrun has started step '" + step.name + "'",
           "let only one work on a run");
    }
    say(label(step) + (step.summary.empty() ? "" : ": " + step.summary));
    running_.push_back({.step = step, .attempt = attempt, .supervisor = start_supervisor(attempt, order)});
    record_of(step).attempt = attempt.number();
    session_.save();
  }

  void collect_ended() {
    const auto has_ended = [](RunningStep& running) { return running.supervisor.poll().has_value(); };
    for (auto found = std::ranges::find_if(running_, has_ended); found != running_.end();
         found = std::ranges::find_if(running_, has_ended)) {
      const RunningStep ended = *found;
      running_.erase(found);
      settle(ended.attempt);
      const AttemptResult result = give_verdict(ended.step, ended.attempt);
      if (result.status != Status::succeeded)
        throw Error(Fault::work, result.error.value_or(cut_short(ended.step)));
      accept(ended.step, result);
    }
  }

  static Problem cut_short(const Step& step) {
    return {.message = "step '" + step.name + "' was cut short: its supervisor was stopped from outside"};
  }

  [[nodiscard]] AttemptResult give_verdict(const Step& step, const Attempt& attempt) const {
    AttemptResult result = judge(step, attempt.exit().value(), run_.path());
    if (result.status == Status::succeeded) result.upstream = upstream_digest(step, plan_, run_.path());
    attempt.write(result);
    return result;
  }

  void accept(const Step& step, const AttemptResult& result) {
    task_.facts.results[step.name] = result.metrics;
    replan();
  }

  void stop_all() {
    if (!running_.empty())
      say(stopping_ ? "killing the steps"
                    : "stopping: steps get time to write a checkpoint; Ctrl-C again kills them");
    for (const RunningStep& running : running_)
      running.supervisor.signal(stopping_ ? kill_now_signal : stop_signal);
    stopping_ = true;
  }

  void require_all_done() const {
    for (const Step& step : plan_.steps) {
      if (is_done(step.name)) continue;
      fail(Fault::work, "step '" + step.name + "' never got what it waits for",
           "check the recipe's needs: and uses:");
    }
  }

  [[nodiscard]] std::string label(const Step& step) const {
    const auto position = find_named(plan_.steps, step.name) - plan_.steps.data() + 1;
    return fmt::format("[{}/{}] {}", position, plan_.steps.size(), step.name);
  }

  std::string describe_progress() {
    Strings parts;
    for (RunningStep& running : running_)
      parts.push_back(running.progress.describe(running.step, run_.path()));
    return "  " + join(parts, " | ");
  }

  Task& task_;
  Session& session_;
  const RunFolder& run_;
  Plan plan_;
  std::list<RunningStep> running_;
  std::exception_ptr setback_;  // why no further step is started
  bool stopping_ = false;
};

}  // namespace

void execute(Task& task, Session& session) { Executor(task, session).run(); }

void record_plan(const Task& task, const Plan& plan, Record& record) {
  std::vector<StepRecord> steps;
  for (const Step& step : plan.steps) {
    const StepRecord* known = find_named(record.steps, step.name);
    const Command command = full_command(task, step);
    steps.push_back({.name = step.name,
                     .argv = command.argv,
                     .env = command.env,
                     .attempt = known != nullptr ? known->attempt : 0});
  }
  record.steps = std::move(steps);
  record.metrics = plan.metrics;
  record.headline = plan.headline;
  record.sections = plan.sections;
}

}  // namespace molrun
