#include "execution/executor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <list>

#include "execution/gpu_slots.hpp"
#include "execution/outputs.hpp"
#include "execution/reuse.hpp"
#include "execution/step_progress.hpp"
#include "execution/stopping.hpp"
#include "execution/supervisor.hpp"
#include "execution/verdict.hpp"
#include "support/signals.hpp"

namespace molrun {
namespace {

constexpr Milliseconds tick(250);

// One event can bring several signals, as when a wrapper passes on what the terminal also sent.
constexpr double echo_seconds = 0.5;

struct RunningStep {
  Step step;
  Attempt attempt;
  AttemptStart order;
  std::unique_ptr<Lease> lease;
  Process supervisor;
  StepProgress progress;
};

struct QueuedStep {
  std::string step;
  std::unique_ptr<Lease> lease;
};

AttemptStart order_for(const Step& step, const Task& task) {
  const Launch launch = launch_of(task, step);
  const Runtime& runtime = *task.execution.runtime;
  const Command command = full_command(task, step);
  AttemptStart order{.machine = task.facts.machine,
                     .argv = command.argv,
                     .env = command.env,
                     .directory = launch.directory,
                     .log = log_of(step.name),
                     .mark = launch.name,
                     .discard = runtime.discard(launch.name),
                     .reclaim = runtime.reclaim(launch.directory),
                     .grace_seconds = step.grace_seconds,
                     .cpus = launch.cpus,
                     .job = task.execution.allocation.value_or(Allocation{}).job,
                     .spans_nodes = step.nodes > 1,
                     .system_root = step.is_timing ? launch.root : "",
                     .threads = step.threads};
  for (const Gpu& gpu : launch.gpus) order.gpus.push_back(usage_of(gpu));
  return order;
}

// Whether the run can go on from it.
bool stands(const Step& step, const std::optional<AttemptResult>& result) {
  return result && (result->status == Status::succeeded ||
                    (step.may_fail && result->status == Status::failed && !result->machine_at_fault));
}

class Executor {
 public:
  Executor(Task& task, Session& session, const Catalog& catalog, Turn turn)
      : task_(task), session_(session), catalog_(catalog), turn_(turn), run_(session.run), old_files_(run_) {
    replan();
  }

  // Whatever goes wrong, the steps that are running are seen to their end before it is reported.
  void run() {
    ProgressLine line;
    do {
      try {
        keep_to_class_time();
        collect_ended();
        while (!setback_ && advance()) throw_if_stopped();
        if (is_idle()) break;
        for (const RunningStep& running : running_) {
          if (running.lease) or_warn([&] { running.lease->keep(); });
        }
        line.show(describe_progress());
        pause_or_stop(tick);
      } catch (const Stopped& stopped) {
        stop_all(stopped.signal);
      } catch (const std::exception&) {
        if (!setback_) setback_ = std::current_exception();
      }
      if (setback_) queued_.reset();
    } while (!is_idle());
    if (setback_) std::rethrow_exception(setback_);
    require_all_done();
    if (turn_.last == INT_MAX && task_.facts.results.size() < plan_.steps.size()) {
      session_.record.status = Status::paused;
      session_.record.headline = "paused after step " + task_.request.until;
    }
  }

 private:
  [[nodiscard]] bool is_idle() const { return running_.empty() && !queued_; }

  void replan() {
    plan_ = make_plan(task_);
    parts_ = parts_of(task_, plan_);
    record_plan(task_, plan_, session_.record);
    if (!plan_.problems.empty()) throw Error(Fault::machine, plan_.problems.front());
    for (const auto& entry : plan_.cache_entries) {
      if (kept_.insert(entry.first).second) or_warn([&] { write_file(entry.first, entry.second); });
    }
  }

  StepRecord& record_of(const Step& step) { return *find_named(session_.record.steps, step.name); }

  [[nodiscard]] bool is_done(const std::string& step) const { return task_.facts.results.contains(step); }

  [[nodiscard]] int part_of(const Step& step) const {
    return parts_.at(static_cast<std::size_t>(find_named(plan_.steps, step.name) - plan_.steps.data()));
  }

  [[nodiscard]] bool is_due(const Step& step) const {
    return part_of(step) <= turn_.last &&
           static_cast<std::size_t>(&step - plan_.steps.data()) < steps_due(task_, plan_);
  }

  // Waiting for a lease does not count. Slurm keeps its jobs to the limit itself.
  void keep_to_class_time() {
    const double lap = std::exchange(lap_, {}).seconds();
    if (!running_.empty()) busy_seconds_ += lap;
    const Enrolment& rules = task_.request.enrolment;
    if (rules.most_minutes == 0 || stopping_ ||
        busy_seconds_ < 60.0 * static_cast<double>(rules.most_minutes)) {
      return;
    }
    throw Stopped(time_warning);
  }

  [[nodiscard]] bool has_room_for(const Step& step) const {
    int cpus = step.cpus;
    int gpus = step.gpus;
    for (const RunningStep& other : running_) {
      cpus += other.step.cpus;
      gpus += other.step.gpus;
    }
    return running_.empty() || (cpus <= plan_.cpus && gpus <= plan_.gpus);
  }

  // A run has one place in the queue, however many of its steps could start.
  bool has_lease_for(const Step& step) {
    LeaseRequest wanted = lease_request_of(task_, step);
    if (!needs_lease(wanted)) return true;
    if (!queued_) {
      wanted.run = session_.record.id;
      wanted.shares_cpus = task_.request.cpus && !running_.empty();
      if (wanted.shares_cpus) wanted.allowed_cpus = running_.front().order.cpus;
      queued_ = {step.name, std::make_unique<Lease>(wanted)};
    }
    if (queued_->step != step.name) return false;
    if (step.gpus > 0 && !gpu_slot_ && !task_.execution.allocation) {
      auto slot = try_gpu_slot(task_.request.parent);
      if (!slot) return false;
      gpu_slot_.emplace(std::move(*slot));
    }
    const bool taken = queued_->lease->try_take();
    if (!taken) note_waiting(step, queued_->lease->waiting());
    return taken;
  }

  void note_waiting(const Step& step, const Waiting& waiting) {
    Record& record = session_.record;
    const Status status = running_.empty() ? Status::queued : Status::running;
    if (waiting.text.empty() || (record.waiting == waiting && record.status == status)) return;
    if (!record.waiting || record.waiting->place != waiting.place) say(label(step) + ": " + waiting.text);
    record.waiting = waiting;
    record.status = status;
    session_.save();
  }

  // The lease that has_lease_for has just taken, if the step needs one.
  std::unique_ptr<Lease> take_lease(const Step& step) {
    session_.record.status = Status::running;
    if (!queued_ || queued_->step != step.name) return nullptr;
    session_.record.waiting.reset();
    task_.facts.grants[step.name] = queued_->lease->grant();
    return std::exchange(queued_, std::nullopt).value().lease;
  }

  // Decides on one step whose needs are met, or else starts one. Skipping changes the plan, and comes
  // first so that what is done gets on record whatever fails later.
  bool advance() {
    const auto is_undecided = [&](const Step& step) {
      return record_of(step).attempt == 0 && is_due(step) && !waiting_.contains(step.name) &&
             !is_deferred(step) &&
             std::ranges::all_of(step.needs, [&](const std::string& need) { return is_done(need); });
    };
    const auto can_start = [&](const Step& step) {
      return waiting_.contains(step.name) && has_room_for(step) && has_lease_for(step);
    };
    if (const auto step = std::ranges::find_if(plan_.steps, is_undecided); step != plan_.steps.end()) {
      skip_or_queue(Step(*step));
      return true;
    }
    const auto step = std::ranges::find_if(plan_.steps, can_start);
    if (step != plan_.steps.end()) start(*step, waiting_.extract(step->name).mapped());
    return step != plan_.steps.end();
  }

  void skip_or_queue(const Step& step) {
    const auto earlier = run_.last_attempt(step.name);
    if (part_of(step) >= turn_.first) {
      const Basis basis = basis_of(step, plan_, task_, session_.record);
      const Decision decision = earlier ? decide(precedent_of(step, *earlier, basis), basis) : Decision{};
      if (decision.action != Action::skip) {
        waiting_[step.name] = decision;
        return;
      }
      say(label(step) + ": done before, skipped");
    } else if (!earlier || !stands(step, earlier->result())) {
      // It is not compared, since its job had other resources than this one.
      fail(Fault::work, "step '" + step.name + "' belongs to an earlier job, which has not done it",
           "molrun resume submits that job again");
    }
    old_files_.keep(step.name);
    record_of(step).attempt = earlier->number();
    accept(step, earlier->result().value());
  }

  Precedent precedent_of(const Step& step, const Attempt& attempt, const Basis& now) {
    Precedent precedent{.basis = attempt.start().basis};
    auto result = attempt.result();
    // If molrun died just as the step ended, the verdict is still to be given.
    if (!result && precedent.basis == now) result = give_verdict(step, attempt);
    precedent.succeeded = stands(step, result);
    for (const fs::path& output : step.outputs) {
      if (!is_present(run_.path() / output) || old_files_.is_anothers(output, step.name)) {
        precedent.lost_output = output;
      }
    }
    return precedent;
  }

  void start(const Step& step, const Decision& decision) {
    std::unique_ptr<Lease> lease = take_lease(step);
    const std::string why = decision.reason.empty() ? step.summary : "again, since " + decision.reason;
    say(label(step) + (lease ? describe(lease->grant()) : "") + (why.empty() ? "" : ": " + why));
    const auto earlier = run_.last_attempt(step.name);
    const int number = earlier ? earlier->number() + 1 : 1;
    AttemptStart order = order_for(step, task_);
    clear_predecessor(order);
    if (decision.action == Action::carry_on) order.writes = old_files_.keep(step.name);
    if (decision.action == Action::redo) old_files_.set_aside(step, number > 1);
    run_.set_aside(order.log);
    order.writes.merge(files_claimed_by(step, run_.path()));
    for (const fs::path& output : step.outputs) make_folders((run_.path() / output).parent_path());
    for (const auto& [file, content] : step.files) write_file(run_.path() / file, content);
    for (const Mount& mount : step.mounts) {
      if (!mount.read_only) make_sealed(mount.source);
    }
    order.basis = basis_of(step, plan_, task_, session_.record);
    order.started = timestamp();

    const Attempt attempt = run_.attempt(step.name, number);
    if (!attempt.claim(order)) {
      fail(Fault::machine, "another molrun has started step '" + step.name + "'",
           "let only one work on a run");
    }
    record_of(step).attempt = number;
    session_.save();
    Process supervisor = start_supervisor(attempt, order, lease ? lease->descriptor() : -1);
    running_.push_back({step, attempt, order, std::move(lease), std::move(supervisor)});
  }

  void collect_ended() {
    const auto has_ended = [](RunningStep& running) { return running.supervisor.poll().has_value(); };
    for (auto found = std::ranges::find_if(running_, has_ended); found != running_.end();
         found = std::ranges::find_if(running_, has_ended)) {
      RunningStep ended = std::move(*found);
      running_.erase(found);
      if (ended.supervisor.wait() != 0) clear_predecessor(ended.order);  // it may have left the step running
      run_.require_in_place();
      settle(ended.attempt);
      ended.lease.reset();
      if (ended.step.gpus > 0) gpu_slot_.reset();
      const AttemptResult result = give_verdict(ended.step, ended.attempt);
      if (!stands(ended.step, result)) {
        throw Error(result.machine_at_fault ? Fault::machine : Fault::work,
                    result.error.value_or(cut_short(ended.step)));
      }
      if (result.error) warn(result.error->message + "; the run goes on without it");
      accept(ended.step, result);
    }
  }

  static Problem cut_short(const Step& step) {
    return {.message = "step '" + step.name + "' was cut short: its supervisor was stopped from outside",
            .hint = "molrun resume carries on with it"};
  }

  // The outputs go on record first: once there is a verdict, any other change to them is a person's.
  AttemptResult give_verdict(const Step& step, const Attempt& attempt) {
    AttemptResult result = judge(step, attempt, task_, catalog_);
    Outputs& outputs = session_.record.outputs;
    note_outputs(outputs, run_.path(),
                 result.status == Status::succeeded ? step.outputs : std::vector<fs::path>{});
    if (!outputs.empty()) run_.save_session(session_.number, session_.record);
    attempt.write(result);
    return result;
  }

  void accept(const Step& step, const AttemptResult& result) {
    task_.facts.results[step.name] = result.metrics;
    replan();
  }

  void stop_all(int signal) {
    int order = kill_now_signal;
    if (!stopping_) {
      setback_ = std::current_exception();
      stopping_.emplace();
      order = signal == SIGHUP || signal == SIGUSR1 ? orphan_signal : stop_signal;
    } else if (signal == SIGHUP || stopping_->seconds() < echo_seconds) {
      return;
    }
    if (running_.empty()) return;
    say(order == kill_now_signal ? "killing the steps"
                                 : "stopping: steps get time to write a checkpoint; Ctrl-C again kills them");
    for (const RunningStep& running : running_) running.supervisor.signal(order);
  }

  void require_all_done() const {
    for (const Step& step : plan_.steps) {
      if (is_done(step.name) || !is_due(step)) continue;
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
    for (RunningStep& running : running_) {
      parts.push_back(running.progress.describe(running.step, run_.path()));
    }
    if (queued_ && session_.record.waiting) {
      parts.push_back(queued_->step + ": " + session_.record.waiting->text);
    }
    return "  " + join(parts, " | ");
  }

  Task& task_;
  Session& session_;
  const Catalog& catalog_;
  Turn turn_;
  const RunFolder& run_;
  OldFiles old_files_;
  Plan plan_;
  std::vector<int> parts_;
  std::set<fs::path> kept_;
  std::map<std::string, Decision> waiting_;  // for room in the run, or for a lease
  std::optional<QueuedStep> queued_;
  std::optional<File> gpu_slot_;  // of its batch
  std::list<RunningStep> running_;
  std::exception_ptr setback_;  // why no further step is started
  std::optional<Stopwatch> stopping_;
  Stopwatch lap_;
  double busy_seconds_ = 0;
};

}  // namespace

void execute(Task& task, Session& session, const Catalog& catalog, Turn turn) {
  Executor(task, session, catalog, turn).run();
}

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
  record.rate = plan.rate;
  record.headline = plan.headline;
  record.sections = plan.sections;
}

}  // namespace molrun
