#include "execution/executor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "execution/attempts.hpp"
#include "execution/checkpoints.hpp"
#include "execution/ready_steps.hpp"
#include "execution/step_leases.hpp"
#include "execution/step_progress.hpp"
#include "execution/step_records.hpp"
#include "execution/stopping.hpp"
#include "execution/supervisor.hpp"
#include "support/console.hpp"
#include "support/redaction.hpp"
#include "support/signals.hpp"
#include "support/time.hpp"

namespace molrun::execution {
namespace {

constexpr Milliseconds tick(250);

// One event can bring several signals, as when a wrapper passes on what the terminal also sent.
constexpr double echo_seconds = 0.5;

// Saving the record takes the longer, the more steps it has. It gets no more than this share of the time.
constexpr double share_for_saving = 0.05;

struct RunningStep {
  plan::Step step;
  Attempt attempt;
  AttemptStart start;
  std::unique_ptr<host::Lease> lease;
  Process supervisor;
  StepProgress progress;
};

// The range of the child run that is this part of its parent's.
JobRange range_within(const JobRange& range, int part) {
  const auto inner = [&](const std::vector<int>& end) {
    return !end.empty() && end.front() == part ? std::vector(end.begin() + 1, end.end()) : std::vector<int>{};
  };
  return {inner(range.first), inner(range.last)};
}

[[noreturn]] void reject_undone(const plan::Step& step) {
  fail(Fault::work, "step '" + step.name + "' belongs to an earlier job, which has not done it",
       "molrun resume submits that job again");
}

[[noreturn]] void reject_child(const EndedChild& ended, const RunFolder& child) {
  const std::string step = "step '" + ended.name + "'";
  if (!ended.has_begun) fail(Fault::work, step + " could not be started", "molrun resume tries again");
  const Record record = child.read();
  if (!record.error) {
    fail(Fault::work, step + " was stopped from outside", "continue the run with molrun resume");
  }
  Problem problem = *record.error;
  problem.message = "in " + step + ", " + problem.message;
  const bool is_fault =
      ended.exit_code >= static_cast<int>(Fault::work) && ended.exit_code <= static_cast<int>(Fault::machine);
  throw Error(is_fault ? static_cast<Fault>(ended.exit_code) : Fault::work, problem);
}

// Starts each step when its needs are met and there is room for it, and sees all of them to their end.
class Executor {
 public:
  Executor(plan::Task& task, Session& session, const catalog::Catalog& catalog, ExecutionOptions options,
           const PrepareChild& prepare_child)
      : task_(task),
        session_(session),
        run_(session.run),
        options_(std::move(options)),
        prepare_child_(prepare_child),
        leases_(task, session.record.id) {
    replan();
    options_.keeps_results = options_.keeps_results || (session.number > 1 && holds_checkpoint(plan_, run_));
    attempts_ = std::make_unique<Attempts>(task, session, catalog, options_.keeps_results);
  }

  // Whatever goes wrong, the steps that are running are seen to their end before it is reported.
  void run() {
    ProgressLine line;
    do {
      try {
        keep_to_time_limit();
        collect_ended();
        while (!failure_ && advance()) {
          throw_if_stopped();
          collect_ended();
        }
        if (!is_idle()) wait(line);
      } catch (const Stopped& stopped) {
        stop_all(stopped.signal);
      } catch (const std::exception&) {
        if (!failure_) failure_ = std::current_exception();
      }
      if (failure_) leases_.leave_queue();
    } while (!is_idle());
    note_all_outputs(session_.record.outputs, run_.path());
    if (failure_) {
      try {
        replan_if_outdated();
      } catch (const Error& error) {
        log_detail(error.what());  // the first failure is the one to report
      }
      std::rethrow_exception(failure_);
    }
    replan_if_outdated();
    finish();
  }

 private:
  [[nodiscard]] bool is_busy() const { return !running_.empty() || !children_.is_empty(); }
  [[nodiscard]] bool is_idle() const { return !is_busy() && leases_.queued() == nullptr; }

  [[nodiscard]] Milliseconds time_to_sleep() const {
    return is_busy() || leases_.queued() == nullptr ? tick : leases_.queued()->retry_delay();
  }

  void wait(ProgressLine& line) {
    if (is_unsaved_ && since_save_.seconds() * share_for_saving >= save_seconds_) save();
    for (const RunningStep& running : running_) {
      if (running.lease) or_warn([&] { running.lease->keep(); });
    }
    if (!running_.empty() || leases_.queued() != nullptr) line.show(describe_progress());
    pause_or_stop(time_to_sleep());
  }

  void replan() {
    is_plan_outdated_ = false;
    plan_ = plan::make_plan(task_);
    parts_ = plan::parts_of(task_, plan_);
    steps_due_ = plan::steps_due(task_, plan_);
    ready_.reset(plan_.steps, task_.facts.results);
    record_plan(task_, plan_, session_.record);
    for (const std::string& note : plan_.notes) {
      if (logged_notes_.insert(note).second) log_detail(note);
    }
    if (!plan_.problems.empty()) throw Error(Fault::machine, plan_.problems.front());
    for (const auto& entry : plan_.cache_entries) {
      if (cached_.insert(entry.first).second) or_warn([&] { write_file(entry.first, entry.second); });
    }
  }

  void replan_if_outdated() {
    if (is_plan_outdated_) replan();
  }

  void save() {
    const Stopwatch watch;
    replan_if_outdated();
    session_.save();
    is_unsaved_ = false;
    save_seconds_ = watch.seconds();
    since_save_ = {};
  }

  [[nodiscard]] std::size_t place_of(const std::string& step) const { return ready_.place_of(step); }
  StepRecord& record_of(const plan::Step& step) { return session_.record.steps.at(place_of(step.name)); }
  [[nodiscard]] int part_of(const plan::Step& step) const { return parts_.at(place_of(step.name)); }

  [[nodiscard]] bool is_due(const plan::Step& step) const {
    const std::vector<int>& last = options_.range.last;
    return (last.empty() || part_of(step) <= last.front()) && place_of(step.name) < steps_due_;
  }

  [[nodiscard]] bool is_of_earlier_job(const plan::Step& step) const {
    return !options_.range.first.empty() && part_of(step) < options_.range.first.front();
  }

  // A later job will finish this child run.
  [[nodiscard]] bool is_left_unfinished(const plan::Step& step) const {
    return step.call && !range_within(options_.range, part_of(step)).last.empty();
  }

  // Waiting for a lease does not count. A scheduler with a queue keeps its jobs to the limit itself.
  void keep_to_time_limit() {
    const double lap = std::exchange(lap_, {}).seconds();
    if (is_busy()) busy_seconds_ += lap;
    const auto minutes = static_cast<double>(task_.request.enrolment.most_minutes);
    if (minutes > 0 && !stopping_ && busy_seconds_ >= 60 * minutes) throw Stopped(time_warning);
  }

  // Decides on one step whose needs are met, or else starts one. Skipping comes first, so that what is done
  // gets on record whatever fails later.
  bool advance() {
    if (const auto place = ready_.next()) {
      if (is_due(plan_.steps[*place])) take_up(*place);
      return true;
    }
    for (auto waiting = waiting_.begin(); waiting != waiting_.end(); ++waiting) {
      if (!may_start(plan_.steps[place_of(waiting->first)])) continue;
      const plan::Step step =
          plan_.steps[place_of(waiting->first)];  // a copy, since starting it may replace the plan
      if (step.call ? !try_start_child(step) : !try_start(step, waiting->second)) continue;
      waiting_.erase(waiting);
      is_unsaved_ = true;
      return true;
    }
    return false;
  }

  void take_up(std::size_t place) {
    if (plan::is_deferred(plan_.steps[place]) && !task_.workload.plan && !fill_in(place)) return;
    const plan::Step step = plan_.steps[place];
    if (plan::is_deferred(step)) return;
    ready_.mark_taken(step.name);
    if (is_of_earlier_job(step)) return accept_from_earlier_job(step);
    // A child run decides for itself which of its steps to skip.
    const Decision decision = step.call ? Decision{} : attempts_->decide_on(step, plan_);
    if (decision.action != Action::skip) {
      const auto earlier = std::find_if(waiting_.rbegin(), waiting_.rend(),
                                        [&](const auto& other) { return place_of(other.first) < place; });
      waiting_.emplace(earlier.base(), step.name, decision);
      return;
    }
    say(label(step) + ": done before, skipped");
    const Attempt attempt = attempts_->keep(step);
    accept(step, attempt, attempt.result().value());
  }

  // Plans one step again with the results that it waited for. If that bears on the others, all are planned
  // again, and the result is false.
  bool fill_in(std::size_t place) {
    plan::Step step = plan::replan_step(task_, plan_.steps[place].name);
    const plan::Step& guess = plan_.steps[place];
    if (std::tie(step.outputs, step.gpus, step.nodes) != std::tie(guess.outputs, guess.gpus, guess.nodes)) {
      replan();
      return false;
    }
    plan_.steps[place] = std::move(step);
    return true;
  }

  // It is not compared with what is asked now, since its job had other resources than this one.
  void accept_from_earlier_job(const plan::Step& step) {
    if (step.call) {
      const RunFolder child(run_.path() / step.name);
      if (!child.holds_run() || child.read().status != Status::succeeded) reject_undone(step);
      return accept_child(step);
    }
    const auto attempt = run_.last_attempt(step.name);
    if (!attempt || !can_go_on(step, attempt->result())) reject_undone(step);
    accept(step, attempts_->keep(step), attempt->result().value());
  }

  // Child runs start in the order of the plan.
  [[nodiscard]] bool may_start(const plan::Step& step) const {
    if (step.call) return !next_child_ || next_child_->name == step.name;
    int cpus = step.cpus;
    int gpus = step.gpus;
    for (const RunningStep& other : running_) {
      cpus += other.step.cpus;
      gpus += other.step.gpus;
    }
    return running_.empty() || (cpus <= plan_.cpus && gpus <= plan_.gpus);
  }

  bool try_start(const plan::Step& step, const Decision& decision) {
    if (!leases_.try_take(step,
                          running_.empty() ? std::nullopt : std::optional(running_.front().start.cpus))) {
      if (leases_.queued_step() == step.name) note_waiting(step, leases_.queued()->waiting());
      return false;
    }
    std::unique_ptr<host::Lease> lease = leases_.hand_over(step);
    if (lease) task_.facts.grants[step.name] = lease->grant();
    const std::string why = decision.reason.empty() ? step.summary : "again, since " + decision.reason;
    say(label(step) + (lease ? describe(lease->grant()) : "") + (why.empty() ? "" : ": " + why));
    const Attempt attempt = attempts_->begin(step, decision);
    note_start(step, attempt.number());
    const AttemptStart start = attempt.start();
    log_detail(fmt::format("step {}, attempt {}{}: {}", step.name, attempt.number(),
                           decision.action == Action::resume ? ", among the files of the last" : "",
                           redacted_line({start.argv})));
    Process supervisor = start_supervisor(attempt, start, lease ? lease->descriptor() : -1);
    running_.push_back({step, attempt, start, std::move(lease), std::move(supervisor)});
    return true;
  }

  bool try_start_child(const plan::Step& step) {
    if (!next_child_) {
      if (const auto loss =
              options_.keeps_results ? loss_in(RunFolder(run_.path() / step.name)) : std::nullopt) {
        refuse_to_discard_checkpoint(step, *loss, plan_, run_);
      }
      next_child_ = prepare_child_(step, {range_within(options_.range, part_of(step)), options_.keeps_results,
                                          attempts_->upstream_of_child(step)});
    }
    if (!children_.has_room_for(next_child_->share)) return false;
    say(label(step) + (step.summary.empty() ? "" : ": " + step.summary));
    note_start(step, RunFolder(run_.path() / step.name).last_session() + 1);
    children_.start(std::exchange(next_child_, std::nullopt).value());
    return true;
  }

  // The first start is saved at once, and so is the end of a wait. Readers find later attempts by themselves.
  void note_start(const plan::Step& step, int attempt) {
    Record& record = session_.record;
    const bool ends_wait = record.status == Status::queued || (record.waiting && leases_.queued() == nullptr);
    record.status = Status::running;
    if (leases_.queued() == nullptr) record.waiting.reset();
    record_of(step).attempt = attempt;
    if (!std::exchange(has_started_, true) || ends_wait) save();
  }

  void note_waiting(const plan::Step& step, const host::Waiting& waiting) {
    Record& record = session_.record;
    const Status status = is_busy() ? Status::running : Status::queued;
    if (waiting.text.empty() || (record.waiting == waiting && record.status == status)) return;
    // Others' short steps move a waiter back and forth, and only a new best place is news.
    if (!record.waiting || waiting.place < best_place_) {
      best_place_ = waiting.place;
      say(label(step) + ": " + waiting.text);
    }
    record.waiting = waiting;
    record.status = status;
    save();
  }

  void collect_ended() {
    const auto has_ended = [](RunningStep& running) { return running.supervisor.poll().has_value(); };
    for (auto found = std::ranges::find_if(running_, has_ended); found != running_.end();
         found = std::ranges::find_if(running_, has_ended)) {
      RunningStep ended = std::move(*found);
      running_.erase(found);
      conclude(ended);
    }
    while (const auto ended = children_.collect()) {
      const plan::Step step = plan_.steps[place_of(ended->name)];
      run_.require_in_place();
      if (ended->exit_code != 0) reject_child(*ended, RunFolder(run_.path() / step.name));
      if (!is_left_unfinished(step)) accept_child(step);
    }
  }

  void conclude(RunningStep& ended) {
    const plan::Step& step = ended.step;
    if (ended.supervisor.wait() != 0) clear_predecessor(ended.start);  // it may have left the step running
    run_.require_in_place();
    settle(ended.attempt);
    ended.lease.reset();
    leases_.note_ended(step);
    const AttemptResult result = attempts_->conclude(step, ended.attempt, plan_);
    log_detail(fmt::format("step {} has ended: {}", step.name, to_text(result.status)));
    if (!can_go_on(step, result)) {
      const Problem cut_short{
          "step '" + step.name + "' was cut short: its supervisor was stopped from outside",
          "continue the run with molrun resume"};
      throw Error(result.machine_at_fault ? Fault::machine : Fault::work, result.error.value_or(cut_short));
    }
    if (result.error) warn(result.error->message + "; the run goes on without it");
    accept(step, ended.attempt, result);
  }

  void accept(const plan::Step& step, const Attempt& attempt, const AttemptResult& result) {
    record_of(step).attempt = attempt.number();
    record_of(step).status = result.status;
    if (result.error) task_.facts.failures[step.name] = *result.error;
    mark_done(step, std::to_string(attempt.number()), result.metrics);
  }

  void accept_child(const plan::Step& step) {
    const RunFolder child(run_.path() / step.name);
    const Record record = child.read();
    record_of(step).attempt = child.last_session();
    auto& outputs = task_.facts.named_outputs[step.name];
    for (const auto& [name, path] : record.named_outputs) outputs[name] = step.name / path;
    mark_done(step, record_of(step).revision = revision_of(record), record.metrics);
  }

  // A workload may make anything of a result. The steps of a plain recipe are filled in one by one.
  void mark_done(const plan::Step& step, const std::string& revision, const Values& metrics) {
    attempts_->mark_finished(step, revision);
    task_.facts.results[step.name] = metrics;
    ready_.mark_done(step.name);
    is_plan_outdated_ = is_unsaved_ = true;
    if (task_.workload.plan) replan();
  }

  void stop_all(int signal) {
    int order = kill_now_signal;
    if (!stopping_) {
      failure_ = std::current_exception();
      stopping_.emplace();
      order = signal == SIGHUP || signal == SIGUSR1 ? orphan_signal : stop_signal;
    } else if (signal == SIGHUP || stopping_->seconds() < echo_seconds) {
      return;
    }
    children_.signal_all(signal);
    if (running_.empty()) return;
    say(order == kill_now_signal ? "killing the steps"
                                 : "stopping: steps get time to write a checkpoint; Ctrl-C again kills them");
    for (const RunningStep& running : running_) running.supervisor.signal(order);
  }

  void finish() {
    for (const plan::Step& step : plan_.steps) {
      if (task_.facts.results.contains(step.name) || !is_due(step) || is_left_unfinished(step)) continue;
      fail(Fault::work,
           "step '" + step.name + "' could not start, because a step that it needs never finished",
           "check the recipe's needs: and uses:");
    }
    if (!options_.range.last.empty()) return;
    if (plan_.failure) throw Error(Fault::work, *plan_.failure);
    if (task_.facts.results.size() == plan_.steps.size()) return record_named_outputs();
    session_.record.status = Status::paused;
    session_.record.headline = "paused after step " + task_.request.until;
  }

  // An output may be absent where the parameters decide which steps there are.
  void record_named_outputs() {
    const bool has_all_steps = !task_.workload.plan && plan_.steps.size() == task_.recipe.steps.size();
    for (const auto& [name, path] : plan_.named_outputs) {
      if (is_present(run_.path() / path) && !attempts_->is_left_over(path)) {
        session_.record.named_outputs[name] = path;
      } else if (has_all_steps) {
        fail(Fault::work,
             fmt::format("no step wrote {}, the output '{}' of {}", path.string(), name, task_.recipe.name),
             "correct its path under outputs: in the recipe");
      }
    }
  }

  [[nodiscard]] std::string label(const plan::Step& step) const {
    return fmt::format("[{}/{}] {}", place_of(step.name) + 1, plan_.steps.size(), step.name);
  }

  std::string describe_progress() {
    constexpr std::size_t most_shown = 8;
    Strings parts;
    for (RunningStep& running : running_) {
      if (parts.size() == most_shown) break;
      parts.push_back(running.progress.describe(running.step, run_.path()));
      running.progress.save(running.attempt);
    }
    if (leases_.queued() != nullptr && session_.record.waiting) {
      parts.push_back(leases_.queued_step() + ": " + session_.record.waiting->text);
    }
    return "  " + join(parts, " | ");
  }

  plan::Task& task_;
  Session& session_;
  const RunFolder& run_;
  ExecutionOptions options_;
  const PrepareChild& prepare_child_;
  std::unique_ptr<Attempts> attempts_;

  plan::Plan plan_;
  bool is_plan_outdated_ = false;  // it lacks the latest results
  std::vector<int> parts_;
  std::size_t steps_due_ = 0;
  std::set<fs::path> cached_;
  std::set<std::string> logged_notes_;

  ReadySteps ready_;
  std::list<std::pair<std::string, Decision>> waiting_;  // for room or for a lease, in the order of the plan
  StepLeases leases_;
  int best_place_ = 0;  // in the queue for a lease, during this wait
  std::list<RunningStep> running_;
  std::optional<ChildRun> next_child_;
  ChildPool children_;

  bool has_started_ = false;
  bool is_unsaved_ = false;
  Stopwatch since_save_;
  double save_seconds_ = 0;

  std::exception_ptr failure_;  // why no further step is started
  std::optional<Stopwatch> stopping_;
  Stopwatch lap_;
  double busy_seconds_ = task_.request.enrolment.spent_seconds;
};

}  // namespace

void execute(plan::Task& task, Session& session, const catalog::Catalog& catalog,
             const ExecutionOptions& options, const PrepareChild& prepare_child) {
  Executor(task, session, catalog, options, prepare_child).run();
}

void record_plan(const plan::Task& task, const plan::Plan& plan, Record& record) {
  std::map<std::string, StepRecord> known;
  for (const StepRecord& step : std::exchange(record.steps, {})) known[step.name] = step;
  for (const plan::Step& step : plan.steps) {
    const Command command = plan::full_command(task, step);
    const StepRecord& before = known[step.name];
    record.steps.push_back({.name = step.name,
                            .status = before.status,
                            .argv = command.argv,
                            .env = command.env,
                            .attempt = before.attempt,
                            .folder = step.call ? step.name : "",
                            .revision = before.revision,
                            .image = step.image});
  }
  record.metrics = plan.metrics;
  record.rate = plan.rate;
  record.speed_checks = plan.speed_checks;
  record.headline = plan.headline;
  record.sections = plan.sections;
  record.methods = plan.methods;
  record.named_outputs.clear();
}

}  // namespace molrun::execution
