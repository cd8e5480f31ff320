#include "runs/steps.hpp"

#include <fcntl.h>

#include <list>

#include "execution/provision.hpp"
#include "plan/child_runs.hpp"
#include "runs/child_runs.hpp"
#include "runs/sweeps.hpp"
#include "support/console.hpp"

namespace molrun {
namespace {

ChildRun prepare_step(const Task& parent, const Record& record, const Step& step, const World& world,
                      const ExecutionOptions& options) {
  const RunFolder folder(parent.facts.folder / step.name);
  // The step may have been of another kind in an earlier session.
  if (!folder.holds_run()) RunFolder(parent.facts.folder).set_aside(step.name);
  Task task = survey_child(
      parent, step, world,
      folder.holds_run() ? folder.read().request.found_folders : decltype(Request::found_folders){});
  const double share = share_of_machine(task, world);
  return {step.name, share,
          [task, id = record.id + "-" + step.name, name = step.name, options, &world]() mutable {
            add_message_prefix(name + ": ");
            return run_as_child(id, task, world, options).exit_code;
          }};
}

void run_steps(Task& task, Session& session, const World& world, const ExecutionOptions& options,
               bool is_frozen) {
  Record& record = session.record;
  const fs::path log = session.run.image_log();
  if (is_frozen) {
    settle_all(session.run);
  } else {
    take_inputs(task, session);
  }
  for (const std::string& note : notes_of(task)) log_detail(note);
  Record images;
  provide_images(task, world, log, images);
  // So that a late step does not fail for lack of its image, and no two children build the same at once.
  if (ImageIds provided;
      !task.recipe.children.empty() && task.request.parent.empty() && !task.execution.allocation) {
    provide_all_software(task, world, log, provided);
  }
  std::list<UnpackedImage> unpacked;
  for (const Launch& launch : image_launches(task))
    unpacked.emplace_back(*task.execution.runtime, launch, world.catalog, log);

  // Up to here, a resume that fails leaves the earlier results on record.
  const auto submitted = std::pair(record.request, record.params);
  describe_task(task, record);
  if (is_frozen) std::tie(record.request, record.params) = submitted;
  std::tie(record.image, record.step_images) = std::tie(images.image, images.step_images);
  execute(task, session, world.catalog, options, [&](const Step& step, const ExecutionOptions& of_child) {
    return prepare_step(task, record, step, world, of_child);
  });
}

}  // namespace

void run_task(Task& task, Session& session, const World& world, const ExecutionOptions& options,
              bool is_frozen) {
  const File folder(session.run.path(),
                    O_PATH);  // by which cancel finds this process if the folder is deleted
  task.asked.sweep.empty() ? run_steps(task, session, world, options, is_frozen)
                           : run_points(task, session, world);
}

}  // namespace molrun
