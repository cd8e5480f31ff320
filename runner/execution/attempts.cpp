#include "execution/attempts.hpp"

#include <algorithm>

#include "execution/checkpoints.hpp"
#include "execution/stopping.hpp"
#include "execution/verdict.hpp"
#include "store/store_paths.hpp"
#include "support/console.hpp"
#include "support/time.hpp"

namespace molrun::execution {
namespace {

// Up to so many, all outputs of the run are looked at after each step.
constexpr std::size_t few_outputs = 100;

std::string image_name_of(const plan::Step& step, const plan::Task& task) {
  const store::ImageChain& chain = plan::execution_of(task, step).image;
  return chain.empty() ? "" : chain.front().image.name;
}

AttemptStart describe_start(const plan::Step& step, const plan::Task& task) {
  const runtimes::Launch launch = plan::launch_of(task, step);
  const runtimes::Runtime& runtime = *plan::execution_of(task, step).runtime;
  const Command command = plan::full_command(task, step);
  AttemptStart start{.machine = task.facts.machine,
                     .image = image_name_of(step, task),
                     .checkpoint = step.checkpoint.file,
                     .argv = command.argv,
                     .env = command.env,
                     .directory = launch.directory,
                     .log = plan::log_of(step.name),
                     .mark = launch.name,
                     .discard = runtime.discard(launch.name),
                     .reclaim = runtime.reclaim(launch.directory),
                     .grace_seconds = step.grace_seconds,
                     .cpus = launch.cpus,
                     .job = task.execution.allocation.value_or(host::Allocation{}).job,
                     .spans_nodes = step.nodes > 1,
                     .system_root = step.is_timing ? launch.root : "",
                     .threads = step.threads,
                     .most_bytes = task.request.enrolment.most_bytes};
  for (const host::Gpu& gpu : launch.gpus) start.gpus.push_back(host::usage_of(gpu));
  return start;
}

std::vector<fs::path> named_outputs_of(const Attempt& attempt) {
  return attempt.result().value_or(AttemptResult{}).named_outputs;
}

// A recipe's named outputs need not be among the outputs of any step.
std::vector<fs::path> undeclared_outputs(const Attempt& attempt, const plan::Task& task,
                                         const plan::Plan& plan) {
  std::vector<fs::path> written;
  if (task.workload.plan) return written;
  for (const auto& output : plan.named_outputs) {
    const fs::path& file = output.second;
    const auto declares_it = [&](const plan::Step& step) {
      return (step.call && is_within(file, step.name)) ||
             std::ranges::any_of(step.outputs, [&](const fs::path& declared) {
               return is_within(file, declared) || is_within(declared, file);
             });
    };
    if (last_change(task.facts.folder / file) >= attempt.start_time() &&
        std::ranges::none_of(plan.steps, declares_it)) {
      written.push_back(file);
    }
  }
  return written;
}

}  // namespace

bool can_go_on(const plan::Step& step, const std::optional<AttemptResult>& result) {
  return result && (result->status == Status::succeeded ||
                    (result->status == Status::failed &&
                     (step.is_check || (step.may_fail && !result->machine_at_fault))));
}

Attempts::Attempts(const plan::Task& task, Session& session, const catalog::Catalog& catalog,
                   bool keeps_results)
    : task_(task),
      session_(session),
      catalog_(catalog),
      run_(session.run),
      keeps_results_(keeps_results),
      old_files_(run_) {}

Decision Attempts::decide_on(const plan::Step& step, const plan::Plan& plan) {
  const auto attempt = run_.last_attempt(step.name);
  if (!attempt) return {};
  if (step.is_check) return {Action::redo, "the machine may have changed"};
  const Dependencies now = dependencies_of(step, finished_, task_, session_.record);
  const AttemptStart start = attempt->start();
  EarlierAttempt earlier{.dependencies = start.dependencies};
  accept_rebuilt_image(step, start, earlier.dependencies, now);
  auto result = attempt->result();
  // If molrun died just as the step ended, the verdict is still to be given.
  if (!result && earlier.dependencies == now) {
    result = conclude(step, *attempt, plan);
    run_.save_session(session_.number, session_.record);
  }
  earlier.succeeded = can_go_on(step, result) && !is_to_go_further(step, *attempt);
  for (const auto& outputs : {step.outputs, result.value_or(AttemptResult{}).named_outputs}) {
    for (const fs::path& output : outputs) {
      if (!is_present(run_.path() / output) || old_files_.is_anothers(output, step.name)) {
        earlier.lost_output = output;
      }
    }
  }
  Decision decision = decide(earlier, now);
  if (decision.action == Action::redo && earlier.dependencies == now) {
    refuse_to_discard_checkpoint(step, decision.reason, plan, run_);
  }
  if (decision.action == Action::resume && !repair_checkpoint(step.checkpoint, run_)) {
    return {Action::redo, step.checkpoint.file.string() + " is cut short, and there is no older checkpoint"};
  }
  return decision;
}

void Attempts::accept_rebuilt_image(const plan::Step& step, const AttemptStart& earlier, Dependencies& before,
                                    const Dependencies& now) {
  const Dependency image{Dependency::Kind::image};
  const bool is_same_name = earlier.image.empty() || earlier.image == image_name_of(step, task_);
  if (!keeps_results_ || !is_same_name || !before.contains(image) || before.at(image) == now.at(image)) {
    return;
  }
  before[image] = now.at(image);
  if (std::exchange(has_told_of_image_, true)) return;
  warn(format_problem({"image " + image_name_of(step, task_) +
                           " is not the build that the run began in; since the run has a "
                           "checkpoint, its results stay, and it goes on in the new build",
                       "molrun reproduce does it all again in the new build"}));
}

Attempt Attempts::keep(const plan::Step& step) {
  old_files_.keep(step.name);
  Attempt attempt = run_.last_attempt(step.name).value();
  for (const fs::path& path : named_outputs_of(attempt)) named_outputs_.insert(path);
  return attempt;
}

bool Attempts::is_left_over(const fs::path& file) const {
  const auto holds_it = [&](const auto& files) { return std::ranges::find(files, file) != files.end(); };
  const auto has_written_it = [&](const Attempt& attempt) {
    return !finished_.contains(attempt.step()) &&
           (holds_it(attempt.start().writes) || holds_it(named_outputs_of(attempt)));
  };
  return !named_outputs_.contains(file) &&
         std::ranges::none_of(finished_, [&](const auto& step) { return holds_it(step.second.outputs); }) &&
         std::ranges::any_of(run_.last_attempts(), has_written_it);
}

Attempt Attempts::begin(const plan::Step& step, const Decision& decision) {
  const auto earlier = run_.last_attempt(step.name);
  const int number = earlier ? earlier->number() + 1 : 1;
  AttemptStart start = describe_start(step, task_);
  clear_predecessor(start);
  if (decision.action == Action::resume) start.writes = old_files_.keep(step.name);
  if (decision.action == Action::redo) old_files_.set_aside(step, number > 1);
  if (decision.action == Action::redo && earlier) {
    for (const fs::path& path : named_outputs_of(*earlier)) {
      if (!named_outputs_.contains(path)) run_.set_aside(path);
    }
  }
  run_.set_aside(start.log);
  start.writes.merge(files_claimed_by(step, run_.path()));
  for (const fs::path& output : step.outputs) make_folders((run_.path() / output).parent_path());
  for (const auto& [file, content] : step.files) write_file(run_.path() / file, content);
  for (const catalog::Mount& mount : step.mounts) {
    if (!mount.read_only) store::make_sealed(mount.source);
  }
  start.session = session_.number;
  start.dependencies = dependencies_of(step, finished_, task_, session_.record);
  start.started = timestamp();
  Attempt attempt = run_.attempt(step.name, number);
  if (!attempt.claim(start)) {
    fail(Fault::machine, "another molrun has started step '" + step.name + "'", "let only one work on a run");
  }
  return attempt;
}

// The verdict has the state of the outputs in it, so that any later change of them counts as a person's.
AttemptResult Attempts::conclude(const plan::Step& step, const Attempt& attempt, const plan::Plan& plan) {
  AttemptResult result = judge(step, attempt, task_, catalog_);
  std::vector<fs::path> paths = outputs_it_may_have_changed(step);
  result.named_outputs = undeclared_outputs(attempt, task_, plan);
  // A step that edits an earlier step's file is not its writer.
  std::erase_if(result.named_outputs, [&](const fs::path& path) { return named_outputs_.contains(path); });
  if (result.status == Status::succeeded) {
    named_outputs_.insert(result.named_outputs.begin(), result.named_outputs.end());
    for (const fs::path& path : result.named_outputs) flush_to_disk(run_.path() / path);
    for (const auto& own : {step.outputs, result.named_outputs}) {
      for (const fs::path& path : own) session_.record.outputs[paths.emplace_back(path)].modified.clear();
    }
  }
  result.outputs = note_outputs(session_.record.outputs, run_.path(), paths);
  attempt.write(result);
  return result;
}

std::vector<fs::path> Attempts::outputs_it_may_have_changed(const plan::Step& step) const {
  std::vector<fs::path> paths;
  if (const Outputs& outputs = session_.record.outputs; outputs.size() <= few_outputs) {
    for (const auto& output : outputs) paths.emplace_back(output.first);
    return paths;
  }
  for (const std::string& need : step.needs) {
    std::ranges::copy(finished_.at(need).outputs, std::back_inserter(paths));
  }
  return paths;
}

}  // namespace molrun::execution
