#include "commands/run.hpp"

#include "classes/rehearsal.hpp"
#include "commands/prepare.hpp"
#include "schedulers/run_control.hpp"
#include "schedulers/scheduler.hpp"

namespace molrun::commands {
namespace {

// As the instructor, so that what it fetches goes to the class's store. The run itself is then a student's.
void prepare_for_rehearsal(ChosenRecipe chosen, RunOptions options, const plan::World& world) {
  const fs::path rehearsal = std::exchange(chosen.course.value().rehearsal, {});
  const Stopwatch watch;
  options.folder.reset();
  options.until.clear();
  prepare_recipe(std::move(chosen), std::move(options), {}, world);
  classes::note_preparation(rehearsal, watch.seconds());
}

}  // namespace

RunResult run_recipe(const ChosenRecipe& chosen, const RunOptions& options, const plan::World& world) {
  if (chosen.course && !chosen.course->rehearsal.empty()) prepare_for_rehearsal(chosen, options, world);
  plan::Request request = build_request(chosen, options, world);
  if (const auto exit_code =
          schedulers::scheduler_named(request.scheduler)
              .run_on_node(request, with_command("run", options.command_line), world, false)) {
    return RanOnNode{*exit_code};
  }
  NewRun run = survey_new_run(std::move(request), chosen, options, world);
  return schedulers::start_run(run.id, std::move(run.task), world, options.detach);
}

}  // namespace molrun::commands
