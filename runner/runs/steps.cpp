#include "runs/steps.hpp"

#include <fcntl.h>

#include <list>

#include "execution/provision.hpp"
#include "plan/child_runs.hpp"
#include "runs/child_runs.hpp"
#include "runs/sweeps.hpp"
#include "support/console.hpp"

namespace molrun::runs {
namespace {

execution::ChildRun prepare_step(const plan::Task& parent, const execution::Record& record,
                                 const plan::Step& step, const plan::World& world,
                                 const execution::ExecutionOptions& options) {
  const execution::RunFolder folder(parent.facts.folder / step.name);
  // The step may have been of another kind in an earlier session.
  if (!folder.holds_run()) execution::RunFolder(parent.facts.folder).set_aside(step.name);
  plan::Task task = plan::survey_child(
      parent, step, world,
      folder.holds_run() ? folder.read().request.found_folders : decltype(plan::Request::found_folders){});
  task.asked.upstream = task.request.upstream = options.upstream;
  const double share = share_of_machine(task, world);
  return {step.name, share,
          [task, id = record.id + "-" + step.name, name = step.name, options, &world]() mutable {
            add_message_prefix(name + ": ");
            return run_as_child(id, task, world, options).exit_code;
          }};
}

void run_steps(plan::Task& task, execution::Session& session, const plan::World& world,
               const execution::ExecutionOptions& options, bool is_frozen) {
  execution::Record& record = session.record;
  const fs::path log = session.run.image_log();
  if (is_frozen) {
    settle_all(session.run);
  } else {
    take_inputs(task, session);
  }
  for (const std::string& note : plan::notes_of(task)) log_detail(note);
  execution::Record images;
  execution::provide_images(task, world, log, images);
  // So that a late step does not fail for lack of its image, and no two children build the same at once.
  if (execution::ImageIds provided;
      !task.recipe.children.empty() && task.request.parent.empty() && !task.execution.allocation) {
    execution::provide_all_software(task, world, log, provided);
  }
  std::list<execution::UnpackedImage> unpacked;
  for (const runtimes::Launch& launch : plan::image_launches(task)) {
    unpacked.emplace_back(*task.execution.runtime, launch, world.catalog, log);
  }

  // Up to here, a resume that fails leaves the earlier results on record.
  const auto submitted = std::pair(record.request, record.params);
  describe_task(task, record);
  if (is_frozen) std::tie(record.request, record.params) = submitted;
  std::tie(record.image, record.step_images) = std::tie(images.image, images.step_images);
  execution::execute(task, session, world.catalog, options,
                     [&](const plan::Step& step, const execution::ExecutionOptions& of_child) {
                       return prepare_step(task, record, step, world, of_child);
                     });
}

}  // namespace

void run_task(plan::Task& task, execution::Session& session, const plan::World& world,
              const execution::ExecutionOptions& options, bool is_frozen) {
  const File folder(session.run.path(),
                    O_PATH);  // by which cancel finds this process if the folder is deleted
  task.asked.sweep.empty() ? run_steps(task, session, world, options, is_frozen)
                           : run_points(task, session, world);
}

}  // namespace molrun::runs
